# The inputs of GenEARL's figure 9: the object, the event and its roles.
format: 1
images: [object]
text: >-
  The picture shows one participant in an event of the type {{ event.name }}.
  The event's roles are {{ roles | join(", ", attribute="name") }}: {{ event.template }}
  In one sentence, say what part this participant plays in the event.
max_tokens: 48
one_sentence: true
