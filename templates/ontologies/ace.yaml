# The 33 event types and the roles, less the times, of the public ACE 2005 English annotation guidelines for
# events (Linguistic Data Consortium). All other words are Rolecall's own; none is taken from the ACE2005 corpus.
format: 1
events:
  Life:Be-Born:
    description: A person comes into the world.
    template: "[Person] was born at [Place]."
    triggers: [born, birth, childbirth, newborn, bore]

  Life:Marry:
    description: Two people become husband, wife or spouse in law.
    template: "[Person] got married at [Place]."
    triggers: [marry, wed, wedding, marriage, remarry, elope]

  Life:Divorce:
    description: A marriage is ended in law.
    template: "[Person] got divorced at [Place]."
    triggers: [divorce, annul, annulment, split, dissolve]

  Life:Injure:
    description: A person is physically hurt and lives.
    template: "[Agent] injured [Victim] with [Instrument] at [Place]."
    injury_role: Victim
    triggers: [injure, injury, wound, hurt, maim, cripple, bruise, harm]

  Life:Die:
    description: A person's life ends, by violence, accident or illness.
    template: "[Agent] killed [Victim] with [Instrument] at [Place]."
    death_role: Victim
    triggers: [kill, die, death, dead, murder, assassinate, slain, suicide, perish, drown]

  Movement:Transport:
    description: People, vehicles or weapons travel or are moved from one place to another.
    template: "[Agent] transported [Artifact] in [Vehicle] from [Origin] to [Destination]."
    triggers: [travel, arrive, transport, flee, fled, went, trip, return, flew, deploy]

  Transaction:Transfer-Ownership:
    description: A company, a building, a vehicle or a weapon passes to a new owner.
    template: "[Buyer] bought [Artifact] from [Seller] for [Price] on behalf of [Beneficiary] at [Place]."
    triggers: [buy, bought, sell, sold, sale, purchase, acquire, acquisition, takeover, seize]

  Transaction:Transfer-Money:
    description: Someone pays, gives or lends money, other than to buy something.
    template: "[Giver] paid [Money] to [Recipient] for the benefit of [Beneficiary] at [Place]."
    triggers: [pay, paid, payment, donate, fund, loan, lend, lent, borrow, bribe]

  Business:Start-Org:
    description: A new company or other organisation is set up.
    template: "[Agent] founded [Org] at [Place]."
    triggers: [founded, establish, launch, form, create, open, incorporate]

  Business:Merge-Org:
    description: Two or more organisations become one.
    template: "[Org] merged into one organisation at [Place]."
    triggers: [merge, merger, combine, consolidate, amalgamate, unite]

  Business:Declare-Bankruptcy:
    description: An organisation or a person asks a court for protection from debts.
    template: "[Org] filed for bankruptcy at [Place]."
    triggers: [bankruptcy, bankrupt, insolvency, insolvent, receivership, bust]

  Business:End-Org:
    description: An organisation stops existing.
    template: "[Org] was shut down for good at [Place]."
    triggers: [close, closure, shut, dissolve, disband, fold, liquidate, collapse]

  Conflict:Attack:
    description: Someone uses physical violence to hurt people or damage things.
    template: "[Attacker] attacked [Target] using [Instrument] at [Place]."
    causes_casualties: true
    triggers: [attack, bombing, shooting, shot, war, fought, clash, struck, assault, invade]

  Conflict:Demonstrate:
    description: People gather in public to protest or to demand something.
    template: "[Entity] protested at [Place]."
    triggers: [protest, demonstration, rally, march, riot, strike, sit-in, picket]

  Contact:Meet:
    description: People come together to talk face to face.
    template: "[Entity] met at [Place]."
    triggers: [meet, met, meeting, talks, summit, conference, negotiation]

  Contact:Phone-Write:
    description: People communicate directly by phone, letter or message.
    template: "[Entity] called or wrote to each other at [Place]."
    triggers: [call, phone, telephone, letter, email, wrote, text, message]

  Personnel:Start-Position:
    description: A person takes up a job or an office.
    template: "[Entity] hired [Person] as [Position] at [Place]."
    triggers: [hire, appoint, appointment, recruit, join, promote, sworn, become, became]

  Personnel:End-Position:
    description: A person leaves or loses a job or an office.
    template: "[Person] stopped working for [Entity] as [Position] at [Place]."
    triggers: [resign, resignation, retire, quit, fired, dismiss, oust, sack, former, layoff]

  Personnel:Nominate:
    description: A person is officially put forward for an office.
    template: "[Agent] nominated [Person] for [Position] at [Place]."
    triggers: [nominate, nomination, named, propose, designate, pick]

  Personnel:Elect:
    description: A person wins an office by a vote.
    template: "[Entity] elected [Person] as [Position] at [Place]."
    triggers: [elect, election, reelect, vote, won, ballot]

  Justice:Arrest-Jail:
    description: The authorities take someone into custody or keep them in prison.
    template: "[Agent] arrested or jailed [Person] for [Crime] at [Place]."
    triggers: [arrest, detain, jail, imprison, custody, detention, apprehend, capture, caught]

  Justice:Release-Parole:
    description: The authorities let someone out of custody.
    template: "[Entity] released [Person], who was held for [Crime], at [Place]."
    triggers: [release, freed, parole, bail, discharge]

  Justice:Trial-Hearing:
    description: A court sits to hear a case against someone.
    template: "[Prosecutor] tried [Defendant] for [Crime] before [Adjudicator] at [Place]."
    triggers: [trial, tried, hearing, retrial, court-martial, proceedings]

  Justice:Charge-Indict:
    description: The state formally accuses someone of a crime.
    template: "[Prosecutor] charged [Defendant] with [Crime] before [Adjudicator] at [Place]."
    triggers: [charge, indict, indictment, accuse, prosecute, arraign]

  Justice:Sue:
    description: Someone takes someone else to court to claim a remedy.
    template: "[Plaintiff] sued [Defendant] for [Crime] before [Adjudicator] at [Place]."
    triggers: [sue, suing, lawsuit, suit, litigation, complaint]

  Justice:Convict:
    description: A court finds someone guilty.
    template: "[Adjudicator] convicted [Defendant] of [Crime] at [Place]."
    triggers: [convict, conviction, guilty, verdict]

  Justice:Sentence:
    description: A court announces a guilty person's punishment.
    template: "[Adjudicator] sentenced [Defendant] to [Sentence] for [Crime] at [Place]."
    triggers: [sentence, condemn, punish, punishment, term]

  Justice:Fine:
    description: A court or an authority orders someone to pay as a punishment.
    template: "[Adjudicator] fined [Entity] a sum of [Money] for [Crime] at [Place]."
    triggers: [fine, penalty, penalise, penalize, damages, forfeit]

  Justice:Execute:
    description: The state puts someone to death.
    template: "[Agent] executed [Person] for [Crime] at [Place]."
    triggers: [execute, execution, hanged, behead, electrocute]

  Justice:Extradite:
    description: One state hands a person to another to face its courts.
    template: "[Agent] extradited [Person] from [Origin] to [Destination] for [Crime]."
    triggers: [extradite, extradition, handover, surrender, rendition]

  Justice:Acquit:
    description: A case ends without the accused being found guilty.
    template: "[Adjudicator] acquitted [Defendant] of [Crime] at [Place]."
    triggers: [acquit, acquittal, cleared, exonerate, absolve]

  Justice:Appeal:
    description: Someone asks a higher court to change a ruling.
    template: >-
      [Plaintiff] appealed to [Adjudicator] in the case of [Prosecutor] against [Defendant] for [Crime] at
      [Place].
    triggers: [appeal, challenge, contest, petition]

  Justice:Pardon:
    description: A head of state or an official lifts someone's sentence.
    template: "[Adjudicator] pardoned [Defendant] for [Crime] at [Place]."
    triggers: [pardon, amnesty, clemency, commute, reprieve]
