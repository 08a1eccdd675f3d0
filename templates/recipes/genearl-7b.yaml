# GenEARL's open models and prompts (Bansal et al. 2024, section 5.2), with another 7B labeller in Alpaca's
# place. It needs a GPU with 24 GB.
image_roles: genearl
vision_model: llava-hf/llava-1.5-7b-hf
labeller_model: Qwen/Qwen2.5-7B-Instruct
object_view: crop
caption_prompt: detailed
describe_prompt: photo-and-event
label_prompt: roles
labelling: likelihood
