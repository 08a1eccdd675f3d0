# The event types of DARPA's KAIROS ontology that WikiEvents uses (Li, Ji and Han 2021), with the names of its
# types and roles. All other words are Rolecall's own.
format: 1
events:
  ArtifactExistence.DamageDestroyDisableDismantle.Damage:
    description: A building or an object is harmed but not ruined.
    template: "[Damager] damaged [Artifact] with [Instrument] at [Place]."
    triggers: [damage, broke, broken, shatter, dent, vandalize, crack]

  ArtifactExistence.DamageDestroyDisableDismantle.Destroy:
    description: A building or an object is ruined completely.
    template: "[Destroyer] destroyed [Artifact] with [Instrument] at [Place]."
    triggers: [destroy, destruction, demolish, raze, flatten, wreck, sank]

  ArtifactExistence.DamageDestroyDisableDismantle.DisableDefuse:
    description: A bomb or a machine is stopped from working.
    template: "[Disabler] defused or switched off [Artifact] with [Instrument] at [Place]."
    triggers: [defuse, disable, disarm, deactivate, neutralize]

  ArtifactExistence.DamageDestroyDisableDismantle.Dismantle:
    description: Something is taken to pieces.
    template: "[Dismantler] took [Artifact] apart into [Components] with [Instrument] at [Place]."
    triggers: [dismantle, disassemble, strip, scrap, unscrew]

  ArtifactExistence.DamageDestroyDisableDismantle.Unspecified:
    description: A building or an object is put out of use in some way.
    template: >-
      [DamagerDestroyer] wrecked [Artifact] with [Instrument] at [Place], or [Dismantler] broke it into
      [Components].
    triggers: [ruin, wreck, smash, sabotage, tore, torn]

  ArtifactExistence.ManufactureAssemble.Unspecified:
    description: Someone makes or puts together an object.
    template: "[ManufacturerAssembler] built [Artifact] out of [Components] with [Instrument] at [Place]."
    triggers: [build, built, make, made, assemble, manufacture, produce, construct]

  Cognitive.IdentifyCategorize.Unspecified:
    description: Someone works out or states who or what something is.
    template: "[Identifier] recognised [IdentifiedObject] to be [IdentifiedRole] at [Place]."
    triggers: [identify, identification, recognize, named, classify, label]

  Cognitive.Inspection.SensoryObserve:
    description: Someone sees, hears or examines something.
    template: "[Observer] saw [ObservedEntity] through [Instrument] at [Place]."
    triggers: [see, saw, seen, heard, watch, observe, spot, inspect, found]

  Cognitive.Research.Unspecified:
    description: Someone studies a subject to learn something new.
    template: "[Researcher] studied [Subject] by [Means] at [Place]."
    triggers: [research, study, analyze, experiment, explore]

  Cognitive.TeachingTrainingLearning.Unspecified:
    description: Knowledge or a skill is taught or learnt.
    template: >-
      [Learner] learnt [FieldOfKnowledge] from [TeacherTrainer] by [Means] at [Institution] in [Place].
    triggers: [teach, taught, train, learn, learnt, instruct, educate, lesson]

  Conflict.Attack.DetonateExplode:
    description: Someone attacks by setting off a bomb.
    template: "[Attacker] set off [ExplosiveDevice] with [Instrument] against [Target] at [Place]."
    causes_casualties: true
    triggers: [detonate, explode, explosion, blast, bombing, blew, blown]

  Conflict.Attack.Unspecified:
    description: Someone uses physical violence to hurt people or damage things.
    template: "[Attacker] attacked [Target] with [Instrument] at [Place]."
    causes_casualties: true
    triggers: [attack, shoot, shot, assault, strike, struck, stab, raid, ambush, fought]

  Conflict.Defeat.Unspecified:
    description: One side wins a battle or an election against another.
    template: "[Victor] won [ConflictOrElection] against [Defeated] at [Place]."
    triggers: [defeat, beat, win, won, victory, lost, rout]

  Conflict.Demonstrate.DemonstrateWithViolence:
    description: A public protest turns violent.
    template: >-
      [Demonstrator] rioted against [Target] over [Topic], carrying [VisualDisplay] and facing [Regulator] at
      [Place].
    triggers: [riot, unrest, rampage, uprising, clash]

  Conflict.Demonstrate.Unspecified:
    description: People gather in public to protest or to demand something.
    template: >-
      [Demonstrator] protested against [Target] over [Topic], carrying [VisualDisplay] and facing [Regulator]
      at [Place].
    triggers: [protest, demonstration, rally, march, picket, vigil]

  Contact.Contact.Broadcast:
    description: Someone addresses an audience that does not answer.
    template: "[Communicator] announced [Topic] to [Recipient] on [Instrument] at [Place]."
    triggers: [announce, broadcast, statement, post, tweet, publish, speech, declare]

  Contact.Contact.Correspondence:
    description: People exchange words at a distance.
    template: "[Participant] called or wrote to each other about [Topic] by [Instrument] at [Place]."
    triggers: [call, phone, email, letter, wrote, written, text, correspond]

  Contact.Contact.Meet:
    description: People come together to talk face to face.
    template: "[Participant] met to discuss [Topic] at [Place]."
    triggers: [meet, met, meeting, summit, talks, visit, conference]

  Contact.Contact.Unspecified:
    description: People communicate, in a way that is not stated.
    template: "[Participant] talked with each other about [Topic] at [Place]."
    triggers: [tell, told, speak, spoke, talk, discuss, contact, interview]

  Contact.Prevarication.Unspecified:
    description: Someone says what they know to be false.
    template: "[Communicator] lied to [Recipient] about [Topic] at [Place]."
    triggers: [lie, lying, deceive, mislead, misled, fabricate, perjury]

  Contact.RequestCommand.Unspecified:
    description: Someone asks or orders someone to do something.
    template: "[Communicator] asked or ordered [Recipient] to see to [Topic] at [Place]."
    triggers: [ask, request, order, demand, urge, command, appeal]

  Contact.ThreatenCoerce.Unspecified:
    description: Someone says that they will do harm, or forces another by fear.
    template: "[Communicator] threatened [Recipient] over [Topic] at [Place]."
    triggers: [threaten, threat, coerce, intimidate, blackmail, ultimatum]

  Control.ImpedeInterfereWith.Unspecified:
    description: Someone stops something or makes it harder.
    template: "[Impeder] got in the way of [ImpededEvent] at [Place]."
    triggers: [prevent, foil, thwart, block, hinder, disrupt, interfere, stop]

  Disaster.Crash.Unspecified:
    description: A vehicle hits something.
    template: "[Vehicle], carrying [DriverPassenger], ran into [CrashObject] at [Place]."
    triggers: [crash, collide, collision, ram, smash, derail, accident]

  Disaster.DiseaseOutbreak.Unspecified:
    description: A disease spreads among many.
    template: "[Disease] spread among [Victim] at [Place]."
    triggers: [outbreak, epidemic, pandemic, spread, plague]

  Disaster.FireExplosion.Unspecified:
    description: Something burns or blows up, and not in an attack.
    template: "[FireExplosionObject] was set alight or blown up by [Instrument] at [Place]."
    triggers: [fire, blaze, burn, burnt, explosion, ignite, wildfire]

  GenericCrime.GenericCrime.GenericCrime:
    description: Someone breaks the law, in a way that no other type covers.
    template: "[Perpetrator] wronged [Victim] by a crime at [Place]."
    triggers: [crime, robbery, theft, stole, fraud, kidnap, offence, conspiracy]

  Justice.Acquit.Unspecified:
    description: A court finds someone not guilty.
    template: "[JudgeCourt] cleared [Defendant] of [Crime] at [Place]."
    triggers: [acquit, acquittal, cleared, exonerate, absolve]

  Justice.ArrestJailDetain.Unspecified:
    description: The authorities take someone into custody or keep them in prison.
    template: "[Jailer] took [Detainee] into custody for [Crime] at [Place]."
    triggers: [arrest, detain, jail, imprison, custody, capture, caught, held]

  Justice.ChargeIndict.Unspecified:
    description: The state formally accuses someone of a crime.
    template: "[Prosecutor] charged [Defendant] with [Crime] before [JudgeCourt] at [Place]."
    triggers: [charge, indict, indictment, accuse, prosecute, arraign]

  Justice.Convict.Unspecified:
    description: A court finds someone guilty.
    template: "[JudgeCourt] found [Defendant] guilty of [Crime] at [Place]."
    triggers: [convict, conviction, guilty, verdict]

  Justice.InvestigateCrime.Unspecified:
    description: The authorities look into a crime.
    template: >-
      [Investigator] looked into [Crime] by [Defendant] at [Place], where [Observer] examined
      [ObservedEntity].
    triggers: [investigate, investigation, probe, inquiry, search, interrogate]

  Justice.ReleaseParole.Unspecified:
    description: The authorities let someone out of custody.
    template: "[JudgeCourt] freed [Defendant], who was held for [Crime], at [Place]."
    triggers: [release, freed, parole, bail, discharge]

  Justice.Sentence.Unspecified:
    description: A court announces a guilty person's punishment.
    template: "[JudgeCourt] gave [Defendant] a punishment of [Sentence] for [Crime] at [Place]."
    triggers: [sentence, condemn, punish, punishment, term]

  Justice.TrialHearing.Unspecified:
    description: A court sits to hear a case against someone.
    template: "[Prosecutor] put [Defendant] on trial for [Crime] before [JudgeCourt] at [Place]."
    triggers: [trial, tried, hearing, retrial, testify, proceedings]

  Life.Consume.Unspecified:
    description: Someone eats, drinks or inhales something.
    template: "[ConsumingEntity] ate or drank [ConsumedThing] at [Place]."
    triggers: [eat, ate, eaten, drink, drank, swallow, consume, inhale]

  Life.Die.Unspecified:
    description: A person's life ends, by violence, accident or illness.
    template: "[Victim] was killed by [Killer] or died of [MedicalIssue] at [Place]."
    death_role: Victim
    triggers: [kill, die, death, dead, murder, assassinate, slain, massacre]

  Life.Illness.Unspecified:
    description: Someone is sick.
    template: "[Victim] was made ill with [Disease] by [DeliberateInjurer] at [Place]."
    triggers: [ill, illness, sick, sicken, suffer, poisoning]

  Life.Infect.Unspecified:
    description: Someone catches a germ.
    template: "[Victim] caught [InfectingAgent] from [Source] at [Place]."
    triggers: [infect, infection, contract, caught, transmit, contagion]

  Life.Injure.Unspecified:
    description: A person is physically hurt and lives.
    injury_role: Victim
    template: >-
      [Injurer] wounded [Victim] in [BodyPart] with [Instrument], causing [MedicalCondition], at [Place].
    triggers: [injure, injury, wound, hurt, maim, bruise, harm]

  Medical.Diagnosis.Unspecified:
    description: A doctor finds out what is wrong with a patient.
    template: "[Treater] concluded from [SymptomSign] that [Patient] has [MedicalCondition] at [Place]."
    triggers: [diagnose, diagnosis, detect, tested, screen]

  Medical.Intervention.Unspecified:
    description: A patient gets medical care.
    template: "[Treater] cared for [Patient], who had [MedicalIssue], with [Instrument] at [Place]."
    triggers: [treat, treatment, surgery, operate, hospitalize, amputate, therapy]

  Medical.Vaccinate.Unspecified:
    description: Someone is given a vaccine.
    template: "[Treater] immunised [Patient] against [VaccineTarget] by [VaccineMethod] at [Place]."
    triggers: [vaccinate, vaccination, immunize, inoculate, jab, booster]

  Movement.Transportation.Evacuation:
    description: People are moved away from danger.
    template: "[Transporter] evacuated [PassengerArtifact] by [Vehicle] from [Origin] to [Destination]."
    triggers: [evacuate, evacuation, airlift, rescue, flee, fled]

  Movement.Transportation.IllegalTransportation:
    description: People or goods are moved against the law.
    template: "[Transporter] smuggled [PassengerArtifact] by [Vehicle] from [Origin] to [Destination]."
    triggers: [smuggle, trafficking, sneak, snuck, bootleg]

  Movement.Transportation.PreventPassage:
    description: Someone is stopped from entering, leaving or going on.
    template: >-
      [Preventer] stopped [Transporter] from taking [PassengerArtifact] by [Vehicle] from [Origin] to
      [Destination].
    triggers: [block, blockade, intercept, barred, cordon, seal]

  Movement.Transportation.Unspecified:
    description: People or things travel or are moved from one place to another.
    template: "[Transporter] took [PassengerArtifact] by [Vehicle] from [Origin] to [Destination]."
    triggers: [travel, transport, arrive, went, drove, flew, carry, brought, move, left]

  Personnel.EndPosition.Unspecified:
    description: A person leaves or loses a job or an office.
    template: "[Employee] gave up or lost the job of [Position] with [PlaceOfEmployment] at [Place]."
    triggers: [resign, retire, quit, fired, dismiss, oust, sack]

  Personnel.StartPosition.Unspecified:
    description: A person takes up a job or an office.
    template: "[Employee] was hired as [Position] by [PlaceOfEmployment] at [Place]."
    triggers: [hire, appoint, recruit, join, promote, enlist, sworn]

  Transaction.Donation.Unspecified:
    description: Money or goods are given for nothing in return.
    template: "[Giver] donated [ArtifactMoney] to [Recipient] to help [Beneficiary] at [Place]."
    triggers: [donate, donation, give, gave, gift, contribute, grant]

  Transaction.ExchangeBuySell.Unspecified:
    description: Something is bought, sold or traded.
    template: >-
      [Giver] sold [AcquiredEntity] to [Recipient] for [PaymentBarter] on behalf of [Beneficiary] at [Place].
    triggers: [buy, bought, sell, sold, purchase, pay, paid, trade, rent]
