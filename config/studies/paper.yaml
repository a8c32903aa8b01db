# The papers' corpora at full size, with the settings of config.yaml. It needs a cluster.
# The second paper's tweets are not public, so its experiments run on the blogs, as it also did.
experiments: [
  ordering, word_classes, tokenizers, idiolects, partitions, analogies, hyperparameters, probes,
  calibration, layout, transfer,
]

# A control that the paper lacks: how far an encoder of meaning gets.
models:
  topic: {recipe: pretrained}

corpora:
  amazon:
    format: amazon
    base: https://mcauleylab.ucsd.edu/public_datasets/data/amazon_v2/
    # The 5-core files, which the authors' code reads. All reviews: categoryFiles/{part}.json.gz
    source: categoryFilesSmall/{part}_5.json.gz
    prices: metaFiles2/meta_{part}.json.gz
    parts: [
      AMAZON_FASHION, All_Beauty, Appliances, Arts_Crafts_and_Sewing, Automotive, Books,
      CDs_and_Vinyl, Cell_Phones_and_Accessories, Clothing_Shoes_and_Jewelry, Digital_Music,
      Electronics, Gift_Cards, Grocery_and_Gourmet_Food, Home_and_Kitchen,
      Industrial_and_Scientific, Kindle_Store, Luxury_Beauty, Magazine_Subscriptions, Movies_and_TV,
      Musical_Instruments, Office_Products, Patio_Lawn_and_Garden, Pet_Supplies, Prime_Pantry,
      Software, Sports_and_Outdoors, Tools_and_Home_Improvement, Toys_and_Games, Video_Games,
    ]

  reddit:
    format: convokit
    base: http://zissou.infosci.cornell.edu/convokit/datasets/subreddit-corpus/
    source: corpus-zipped/{group}/{part}.corpus.zip
    groups: subreddit-groupings.txt
    # These archives are huge: each is reduced to its long texts as it arrives, then deleted.
    skip_below_words: 50
    keep_downloads: false
    max_missing_share: 0.05
    filters:
      {min_texts_per_domain: 1, max_texts_per_domain: 1, min_domains: 10, max_domains: 10, max_authors: 55368}
    splits: {train: 0.6, dev: 0.1, test: 0.3}
    # The paper does not name its 200 subreddits. This list of large, wordy ones is ours.
    parts: [
      AskReddit, AskMen, AskWomen, AskHistorians, askscience, explainlikeimfive, IAmA,
      todayilearned, Showerthoughts, NoStupidQuestions, OutOfTheLoop, changemyview,
      unpopularopinion, CasualConversation, offmychest, confession, tifu, relationships,
      relationship_advice, dating_advice, Advice, legaladvice, personalfinance,
      financialindependence, Frugal, investing, wallstreetbets, Economics, Entrepreneur, jobs,
      cscareerquestions, politics, worldnews, news, nottheonion, UpliftingNews, PoliticalDiscussion,
      Libertarian, Conservative, SandersForPresident, neoliberal, socialism, conspiracy, ukpolitics,
      unitedkingdom, europe, canada, australia, india, ireland, newzealand, nyc, chicago,
      LosAngeles, Seattle, toronto, Portland, boston, Austin, science, space, Futurology,
      technology, gadgets, history, philosophy, atheism, Christianity, DebateReligion, exmormon,
      TwoXChromosomes, MensRights, Parenting, BabyBumps, Mommit, childfree, raisedbynarcissists,
      JUSTNOMIL, depression, Anxiety, ADHD, stopdrinking, asktransgender, actuallesbians, OkCupid,
      teenagers, college, Teachers, books, writing, WritingPrompts, nosleep, Fantasy, printSF,
      harrypotter, asoiaf, gameofthrones, lotr, movies, television, anime, manga, comicbooks,
      marvelstudios, StarWars, startrek, doctorwho, thewalkingdead, rupaulsdragrace, survivor,
      Music, hiphopheads, Metal, indieheads, Guitar, WeAreTheMusicMakers, kpop, gaming, Games,
      truegaming, pcgaming, pcmasterrace, buildapc, PS4, xboxone, NintendoSwitch, leagueoflegends,
      DotA2, GlobalOffensive, Overwatch, hearthstone, wow, ffxiv, Guildwars2, DestinyTheGame,
      Warframe, pathofexile, Diablo, starcraft, heroesofthestorm, smashbros, pokemon, pokemongo,
      Minecraft, skyrim, Fallout, darksouls, masseffect, Eve, runescape, 2007scape, magicTCG, DnD,
      rpg, boardgames, Warhammer40k, nba, nfl, CFB, soccer, hockey, baseball, MMA, SquaredCircle,
      formula1, Cricket, fantasyfootball, Fitness, loseit, keto, running, bicycling, bodybuilding,
      Cooking, vegan, Homebrewing, cars, motorcycles, guns, travel, photography, DIY,
      HomeImprovement, dogs, malefashionadvice, MakeupAddiction, SkincareAddiction, programming,
      learnprogramming, sysadmin, linux, Android, apple, Bitcoin, talesfromtechsupport,
      TalesFromRetail, SubredditDrama, bestof, LifeProTips, videos,
    ]

  blogs:
    format: blogs
    base: https://u.cs.biu.ac.il/~koppel/blogs/
    source: blogs.zip
    experiments: [idiolects, analogies, probes, calibration, split_half, stability, sociolects, influence]
    checksums:
      blogs.zip: 1dfa6996663515a4baf8c1b71713ce8fe9a314b13778701447e4663bbc64c983
