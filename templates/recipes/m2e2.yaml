# Score weights and thresholds for the shipped heads on M2E2, which leaves many real events unlabelled.
# They were fitted to half of the articles; `python benchmarks/m2e2_halves.py` scores each half.
trigger_slope: 0.53
trigger_support: 1.15
trigger_offset: -2.61
trigger_position: 0.39
trigger_type_offsets:
  Conflict:Attack: -0.13
  Conflict:Demonstrate: -0.53
  Contact:Meet: -0.32
  Contact:Phone-Write: -0.4
  Justice:Arrest-Jail: 1.21
  Life:Die: 0.44
  Movement:Transport: -0.45
  Transaction:Transfer-Money: 0.16
trigger_threshold: 0.26
role_slope: 0.23
role_rivalry: 1.82
role_repeat: 1.38
role_offset: -0.47
role_threshold: 0.3
