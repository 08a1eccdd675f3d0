# The inputs of GenEARL's figure 8: the photo, the object, the event and its roles.
format: 1
images: [photo, object]
text: >-
  The first picture shows an event of the type {{ event.name }}, and the second shows one participant in it.
  The event's roles are {{ roles | join(", ", attribute="name") }}: {{ event.template }}
  In one sentence, say what part this participant plays in the event.
max_tokens: 48
one_sentence: true
