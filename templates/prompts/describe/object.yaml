# The input of GenEARL's figure 10: the object alone.
format: 1
images: [object]
text: In one sentence, say what the picture shows.
max_tokens: 48
one_sentence: true
