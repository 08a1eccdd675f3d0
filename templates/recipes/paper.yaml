# MMUTF as published (Seeberger, Wagner and Riedhammer 2024, sections 2 and 3). It needs a large GPU.
text_encoder: google-t5/t5-base
text_layers: 12
query_model: decoder
patch_encoder: openai/clip-vit-base-patch16
trainable_layers: all
reread_sentence: false
argument_spans: mentions
box_pooling: max
box_features: false
width: 768
mapping_factor: 4
dropout: 0.4

strategy: joint
text_epochs: 25
image_epochs: 5
fewest_steps: 0
text_batch: 32
image_batch: 16
learning_rate: 3.0e-5
weight_decay: 1.0e-3
validation_share: 0.1

image_roles: mmutf
role_threshold: 0.5
box_threshold: 0.5
# Fetch both first, as docs/settings.md says. Ultralytics is under the AGPL.
mentions: stanza
detector: yolo
detector_model: yolov8n.pt
detector_size: 640
