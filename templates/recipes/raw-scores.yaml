# The heads' own scores in text, without calibration, support or rivalry.
trigger_slope: 1
trigger_support: 0
trigger_offset: 0
new_type_lift: 0
trigger_threshold: 0.7
role_slope: 1
role_rivalry: 0
role_repeat: 0
role_offset: 0
role_threshold: 0.4
