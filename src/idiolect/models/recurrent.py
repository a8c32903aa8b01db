"""A bidirectional LSTM over padded rows."""

import torch
from torch import Tensor, nn


class BiLstm(nn.Module):
    """Reverses each row in place of packing, which would cost the fused kernels of a CPU."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(inputs, hidden, batch_first=True)
        self.behind = nn.LSTM(inputs, hidden, batch_first=True)

    def forward(self, inputs: Tensor, real: Tensor) -> Tensor:
        """Both directions' states at each position. Padding reaches no real position."""
        positions = torch.arange(real.shape[1], device=real.device)
        mirror = torch.where(real, real.sum(dim=1, keepdim=True) - 1 - positions, positions)
        rows = torch.arange(len(real), device=real.device)[:, None]
        behind = self.behind(inputs[rows, mirror])[0][rows, mirror]
        return torch.cat([self.ahead(inputs)[0], behind], dim=-1)
