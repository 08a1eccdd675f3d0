format: 1
title: Labellers (GenEARL, table 2 and appendix D)
train: false
test: $ROLECALL_DATA/photos/labelled.jsonl
trials: ["gold events, gold boxes"]
settings:
  image_roles: genearl
  use_classes: false
  examples: $ROLECALL_DATA/photos/labelled.jsonl
variants:
  Flan-T5 base:
  Flan-T5 base, 1 shot: {shots: 1}
  Flan-T5 base, role names: {label_prompt: roles}
  Flan-T5 base, role names, reordered: {label_prompt: reordered}
  SmolLM2 360M: {labeller_model: HuggingFaceTB/SmolLM2-360M-Instruct}
  SmolLM2 360M, joint, 1 shot:
    {labeller_model: HuggingFaceTB/SmolLM2-360M-Instruct, labelling: joint, shots: 1, reply_retries: 0}
  SmolVLM 500M alone: {image_roles: vision}
