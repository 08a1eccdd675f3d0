format: 1
images: [photo]
text: "Describe this photo in one sentence: who is in it, and what is happening?"
lead: This photo shows
max_tokens: 40
one_sentence: true
