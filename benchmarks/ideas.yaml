format: 1
title: What each idea is worth
test: $ROLECALL_DATA/m2e2
trials: [raw input, "gold mentions, published triggers", "gold mentions, gold triggers"]
data:
  - $ROLECALL_DATA/wikievents
  - $ROLECALL_DATA/rams
  - $ROLECALL_DATA/geneva
  - $ROLECALL_DATA/gum
  - ../data/model-written
  - ../data/model-written-types
variants:
  public corpora, raw scores:
    data: [$ROLECALL_DATA/wikievents, $ROLECALL_DATA/rams, $ROLECALL_DATA/geneva, $ROLECALL_DATA/gum]
  + model-written news sentences:
    data: [$ROLECALL_DATA/wikievents, $ROLECALL_DATA/rams, $ROLECALL_DATA/geneva, $ROLECALL_DATA/gum, ../data/model-written]
  + model-written sentences of other types:
  + three members: &members {members: 3}
  + support from arguments: &support {<<: *members, trigger_slope: 0.44, trigger_support: 1.07, trigger_offset: -3}
  + rivalry for roles: &rivalry {<<: *support, role_slope: 0.28, role_rivalry: 1.3, role_offset: -0.4}
  + a penalty for repeats: {<<: *rivalry, role_repeat: 1.2}
  third row, corpora not mapped to the news types: {map_to_news: false}
  third row, no rereading around the trigger: {reread_sentence: false}
