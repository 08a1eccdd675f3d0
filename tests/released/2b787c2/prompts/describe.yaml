# A small model repeats a list of role names. It answers a question about what the roles look like.
format: 1
images: [object]
text: >-
  {{ event.description }}
  {% if article_caption %}The photo's caption says: {{ article_caption }}{% endif %}
  {% if marked %}Look at what is in the red box.{% else %}This is a detail of a photo of that.{% endif %}
  Is the main subject {{ roles | map(attribute="looks") | map("first") | join(", ") }}, or something else?
  Say what it is and what it is doing.
lead: The main subject is
max_tokens: 32
one_sentence: true
