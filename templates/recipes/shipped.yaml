# How the shipped heads are trained, and their score weights from `python benchmarks/news_labels.py --fit`.
members: 3
trigger_slope: 0.96
trigger_support: 0.35
trigger_offset: -0.39
role_slope: 0.84
role_rivalry: 0.5
role_repeat: 0.46
role_offset: -0.14
