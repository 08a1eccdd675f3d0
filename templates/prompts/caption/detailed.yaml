# GenEARL's footnote 1.
format: 1
images: [photo]
text: Give a detailed account of what this photo shows.
max_tokens: 256
