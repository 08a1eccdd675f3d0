"""The classes that the syntax head predicts for each word."""

# Penn Treebank tags; verb, adjective and adverb tags are merged. Index 0 is any other label.
TAGS = ("other", "NN", "NNS", "NNP", "NNPS", "PRP", "PRP$", "WP", "CD", "DT", "JJ", "VB", "RB", "IN", "POS")
# Universal Dependencies relations. `goeswith` joins the words of one treebank token.
RELATIONS = (
    *("other", "root", "nsubj", "nsubj:pass", "obj", "obl", "obl:agent", "nmod", "nmod:poss", "nmod:desc"),
    *("appos", "conj", "cc", "det", "amod", "nummod", "compound", "flat", "case", "advmod", "acl"),
    *("acl:relcl", "advcl", "xcomp", "ccomp", "cop", "aux", "mark", "fixed", "punct", "goeswith"),
)
ENTITY_TYPES = ("other", "person", "organization", "place", "time")
NAME_TAGS = ("outside", "begin", "inside")
