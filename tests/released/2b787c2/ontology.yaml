format: 1
events:
  Adverse_event:
    description: A drug or another treatment harms a patient or has an unwanted side effect.
    template: '[Subject], a group of [Subject.Population] [Subject.Race] [Subject.Gender] patients aged [Subject.Age]
      who have [Subject.Disorder], developed [Effect] within [Treatment.Time_elapsed] of [Treatment], in which [Treatment.Drug]
      was given for [Treatment.Disorder] by the [Treatment.Route] route at a dose of [Treatment.Dosage], [Treatment.Freq]
      for [Treatment.Duration], together with [Combination.Drug].'
    triggers: [induced, developed, caused, associated, after, following, due, related, side effect, 
          complication]
    roles: {Subject: 'The patient or patients, with all that is said of them.', Subject.Population: How many 
        patients there are., Subject.Race: Their ethnic group or nationality., Subject.Gender: Their sex., 
        Subject.Age: How old they are., Subject.Disorder: 'A condition that they already have, and that the treatment
        is not aimed at.', Effect: What comes of the treatment., Treatment: 'The therapy, with all that is said
        of it.', Treatment.Time_elapsed: The time from the start of the therapy to its effect., Treatment.Drug: 
        The medicine., Treatment.Disorder: The illness that the therapy is aimed at., Treatment.Route: How the
        medicine enters the body., Treatment.Dosage: How much is given., Treatment.Freq: How often it is 
        given., Treatment.Duration: How long the therapy lasts., Combination.Drug: Each of several medicines 
        that are taken together.}
  Potential_therapeutic_event:
    description: A drug or another treatment helps a patient, or may help, against an illness.
    template: '[Subject], a group of [Subject.Population] [Subject.Race] [Subject.Gender] patients aged [Subject.Age]
      who have [Subject.Disorder], were treated for [Treatment.Disorder] with [Treatment], in which [Treatment.Drug]
      was given by the [Treatment.Route] route at a dose of [Treatment.Dosage], [Treatment.Freq] for [Treatment.Duration],
      together with [Combination.Drug], and showed [Effect] within [Treatment.Time_elapsed].'
    triggers: [treated, treatment, therapy, effective, improved, resolved, cured, responded, relieved, 
          controlled]
    roles: {Subject: 'The patient or patients, with all that is said of them.', Subject.Population: How many 
        patients there are., Subject.Race: Their ethnic group or nationality., Subject.Gender: Their sex., 
        Subject.Age: How old they are., Subject.Disorder: 'A condition that they already have, and that the treatment
        is not aimed at.', Effect: What comes of the treatment., Treatment: 'The therapy, with all that is said
        of it.', Treatment.Time_elapsed: The time from the start of the therapy to its effect., Treatment.Drug: 
        The medicine., Treatment.Disorder: The illness that the therapy is aimed at., Treatment.Route: How the
        medicine enters the body., Treatment.Dosage: How much is given., Treatment.Freq: How often it is 
        given., Treatment.Duration: How long the therapy lasts., Combination.Drug: Each of several medicines 
        that are taken together.}
