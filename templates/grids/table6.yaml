format: 1
title: Backbones (MMUTF, table 6)
# One backbone changes at a time. For every pair, list both settings under `vary` instead.
data: [$ROLECALL_DATA/wikievents, $ROLECALL_DATA/rams, $ROLECALL_DATA/geneva, $ROLECALL_DATA/gum]
test: $ROLECALL_DATA/m2e2
photos: $ROLECALL_DATA/photos/labelled.jsonl
recipe: raw-scores
seeds: [0, 1, 2]
variants:
  RoBERTa, SigLIP:
  BERT, SigLIP: {text_encoder: google-bert/bert-base-uncased}
  BART, SigLIP: {text_encoder: facebook/bart-base, text_layers: 6}
  T5, SigLIP: {text_encoder: google-t5/t5-base}
  RoBERTa, ViT: {patch_encoder: google/vit-base-patch16-224}
  RoBERTa, CLIP: {patch_encoder: openai/clip-vit-base-patch16}
  RoBERTa, Data2Vec: {patch_encoder: facebook/data2vec-vision-base}
