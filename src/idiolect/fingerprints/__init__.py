"""One vector for all of an author's writing, after Perifanos, Florou & Goutsos (2019)."""
