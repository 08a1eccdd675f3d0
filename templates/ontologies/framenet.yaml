# The 115 event types of GENEVA (Parekh et al. 2023; CC BY 3.0), which derive from FrameNet (Baker, Fillmore and
# Lowe 1998), with the names of the roles that GENEVA labels. All other words are Rolecall's own.
format: 1
events:
  Achieve:
    description: Someone reaches a goal that they worked for.
    template: "[Agent] achieved [Goal] by [Means]."
    triggers: [achieve, accomplish, attain, achievement, fulfil]

  Action:
    description: Someone does something on purpose.
    template: "[Agent] carried out [Act] in the field of [Domain], in [Manner], at [Place] at [Time]."
    triggers: [do, did, done, act, activity, conduct, perform, step]

  Adducing:
    description: Someone points to a thing as an example or as evidence.
    template: "[Speaker] cited [Specified_entity] as [Role]."
    triggers: [cite, name, list, adduce, quote]

  Agree_or_refuse_to_act:
    description: Someone says whether they will do what is proposed.
    template: "[Speaker] agreed or refused to do [Proposed_action]."
    triggers: [agree, refuse, refusal, decline, consent]

  Arranging:
    description: Someone sets things out in some order.
    template: "[Agent] arranged [Theme] in [Configuration] at [Location]."
    triggers: [arrange, array, deploy, deployment, align]

  Arrest:
    description: The authorities take a suspect into custody.
    template: "[Authorities] arrested [Suspect] for [Offense] on [Charges] at [Time]."
    triggers: [arrest, apprehend, detain, bust, nab, caught]

  Arriving:
    description: Someone or something gets to a place.
    template: "[Theme] arrived at [Goal] from [Source] along [Path] by [Means] for [Purpose] at [Time]."
    triggers: [arrive, arrival, reach, come, came, enter, return, visit]

  Assistance:
    description: Someone makes it easier for another to reach a goal.
    template: >-
      [Helper] helped [Benefited_party] with [Focal_entity] to reach [Goal] by [Means] at [Place] at [Time].
    triggers: [help, assist, assistance, aid, serve, abet]

  Attack:
    description: Someone tries to harm another by force.
    template: "[Assailant] attacked [Victim] with [Weapon] by [Means] at [Time]."
    causes_casualties: true
    triggers: [attack, assault, strike, struck, raid, invade, bomb, ambush]

  Bearing_arms:
    description: Someone carries a weapon.
    template: "[Protagonist] was armed with [Weapon]."
    triggers: [armed, carry, bear, bore, wield, drew]

  Becoming:
    description: Something ends up in a new state or class.
    template: "[Entity] became [Final_quality] or turned into [Final_category] at [Time]."
    triggers: [become, became, turn, grow, grew, got]

  Becoming_a_member:
    description: Someone enters a group.
    template: "[New_member] joined [Group] at [Time]."
    triggers: [join, enlist, enrol, accede, accession]

  Bodily_harm:
    description: Someone's body is hurt.
    template: "[Agent] or [Cause] hurt [Victim] in [Body_part] with [Instrument]."
    injury_role: Victim
    triggers: [hurt, injure, wound, beat, stab, torture, hit]

  Bringing:
    description: Someone takes a thing along to a place.
    template: "[Agent] brought [Theme] on [Carrier] from [Source] across [Area] to [Goal]."
    triggers: [bring, brought, carry, take, took, transport, haul]

  Building:
    description: Someone joins parts to make a structure.
    template: "[Agent] built [Created_entity] from [Components] at [Place] at [Time]."
    triggers: [build, built, construct, construction, erect, assemble]

  Catastrophe:
    description: Something very bad befalls someone.
    template: "[Undesirable_event] befell [Patient] because of [Cause] at [Place] at [Time]."
    triggers: [disaster, catastrophe, crisis, calamity, tragedy, suffer]

  Causation:
    description: One thing makes another happen.
    template: "[Cause] or [Actor] caused [Effect] for [Affected] by [Means] at [Place] at [Time]."
    triggers: [cause, because, result, lead, led, make, made, due, force]

  Cause_change_of_position_on_a_scale:
    description: Someone or something makes an amount go up or down.
    template: >-
      [Agent] or [Cause] raised or lowered [Attribute] of [Item] by [Difference] from [Value_1] to [Value_2]
      at [Time].
    triggers: [increase, reduce, reduction, raise, cut, lower, boost]

  Cause_to_amalgamate:
    description: Someone makes several things into one.
    template: "[Agent] combined [Parts], joining [Part_1] with [Part_2]."
    triggers: [combine, merge, unite, mix, blend, integrate]

  Cause_to_make_progress:
    description: Someone takes a project to a better state.
    template: "[Agent] improved [Project]."
    triggers: [improve, develop, development, advance, upgrade, modernize]

  Change:
    description: Something becomes different or is made different.
    template: >-
      [Agent] or [Cause] changed [Entity] from [Initial_category] into [Final_category], or its [Attribute] to
      [Final_value].
    triggers: [change, convert, transform, alter, shift, modify]

  Change_of_leadership:
    description: A leader gains or loses power.
    template: >-
      [Selector] made [New_leader] the [Role] of [Body] instead of [Old_leader], ending [Old_order], at
      [Place] at [Time].
    triggers: [elect, election, overthrow, overthrew, coup, oust, depose, revolution]

  Check:
    description: Someone finds out whether a claim is true.
    template: "[Inspector] verified [Unconfirmed_content] by [Means]."
    triggers: [verify, verification, confirm, check, certify]

  Choosing:
    description: Someone picks one of several options.
    template: "[Cognizer] chose [Chosen] from [Possibilities]."
    triggers: [choose, chose, chosen, choice, select, pick, opt]

  Collaboration:
    description: Several parties work together.
    template: "[Partners] worked together on [Undertaking]."
    triggers: [cooperate, cooperation, collaborate, partner, jointly, conspire]

  Come_together:
    description: People gather in one place.
    template: "[Individuals] gathered in [Configuration] at [Place]."
    triggers: [gather, meet, met, assemble, convene]

  Coming_to_be:
    description: Something starts to exist.
    template: "[Entity] came into being at [Place] at [Time]."
    triggers: [emerge, appear, arise, arose, form, evolve]

  Coming_to_believe:
    description: Someone reaches a belief by reasoning.
    template: "[Cognizer] concluded [Content] by [Means]."
    triggers: [conclude, conclusion, realize, learn, infer, found, determine]

  Commerce_buy:
    description: Someone gets goods for money.
    template: "[Buyer] bought [Goods] from [Seller] at [Place]."
    triggers: [buy, bought, purchase, procure]

  Commerce_pay:
    description: Someone hands over money for goods.
    template: "[Buyer] paid [Money] to [Seller] for [Goods] at [Time]."
    triggers: [pay, paid, payment, disburse]

  Commerce_sell:
    description: Someone gives up goods for money.
    template: "[Seller] sold [Goods] to [Buyer] for [Money] at [Time]."
    triggers: [sell, sold, sale, export, auction, retail]

  Commitment:
    description: Someone binds themselves to do something.
    template: "[Speaker] promised [Message] to [Addressee]."
    triggers: [promise, pledge, commit, commitment, vow, swore, threaten]

  Committing_crime:
    description: Someone breaks the law.
    template: "[Perpetrator] committed [Crime] with [Instrument] at [Place]."
    triggers: [commit, perpetrate, crime, offence]

  Communication:
    description: People pass words to one another.
    template: >-
      [Speaker] communicated [Message] on [Topic] to [Addressee], or [Interlocutors] discussed it, after
      [Trigger] at [Place] at [Time].
    triggers: [communicate, discuss, talk, speak, spoke, contact, answer, negotiate]

  Competition:
    description: People try to beat each other in a contest.
    template: "[Participants] competed in [Competition] at [Venue]."
    triggers: [compete, competition, play, game, race, contest]

  Confronting_problem:
    description: Someone has a difficulty to deal with.
    template: "[Experiencer] faced the difficulty of [Activity]."
    triggers: [face, confront, problem, difficult, challenge, trouble]

  Connect:
    description: One thing is joined to another, or lies next to it.
    template: "[Figures] is connected to [Ground]."
    triggers: [connect, link, attach, tie, adjoin, bound]

  Conquering:
    description: Someone takes control of a place by force.
    template: "[Conqueror] conquered [Theme] at [Time]."
    triggers: [conquer, conquest, capture, seize, took, fell]

  Containing:
    description: Something has other things inside it.
    template: "[Container] contains [Contents]."
    triggers: [contain, hold, held, house, store]

  Control:
    description: One thing decides how another behaves.
    template: "[Controlling_variable] controlled [Dependent_variable] at [Time]."
    triggers: [control, regulate, govern, determine]

  Convincing:
    description: Someone brings another to believe or do something.
    template: "[Speaker] persuaded [Addressee] of [Content]."
    triggers: [persuade, convince, sway, dissuade, urge, motivate]

  Cost:
    description: Something has a price.
    template: "[Goods] or [Intended_event] cost [Payer] a sum of [Asset]."
    triggers: [cost, expense, price, expensive]

  Create_artwork:
    description: Someone makes a work of art.
    template: "An artist of [Culture] made a work by [Activity]."
    triggers: [paint, draw, drew, sculpt, carve, art]

  Creating:
    description: Someone or something brings a new thing into being.
    template: "[Creator] or [Cause] created [Created_entity] at [Place] at [Time]."
    triggers: [create, creation, generate, establish, form, produce, founded]

  Criminal_investigation:
    description: The authorities look into a crime.
    template: "The police investigated [Suspect] over [Incident]."
    triggers: [investigate, investigation, inquiry, probe]

  Cure:
    description: An illness is treated or healed.
    template: "[Affliction] was cured by [Treatment] with [Medication]."
    triggers: [cure, treat, treatment, heal, therapy, remedy]

  Damaging:
    description: Something is left in a worse state.
    template: "[Cause] damaged [Patient]."
    triggers: [damage, harm, sabotage, vandalize, dent, tore]

  Death:
    description: Someone stops living.
    template: "[Deceased] died at [Place]."
    death_role: Deceased
    triggers: [die, dying, death, perish, starve, drown]

  Deciding:
    description: Someone makes up their mind.
    template: "[Cognizer] decided on [Decision]."
    triggers: [decide, decision, determine, resolve, rule]

  Defending:
    description: Someone protects another from an attack.
    template: "[Defender] defended [Victim] against [Assailant] with [Instrument]."
    triggers: [defend, defense, defence, protect, guard, shield]

  Departing:
    description: Someone goes away from a place.
    template: "[Traveller] left [Source] along [Path] for [Goal] at [Time]."
    triggers: [leave, left, depart, departure, exit, escape, fled]

  Destroying:
    description: Something is ruined so that it no longer exists.
    template: "[Destroyer] or [Cause] destroyed [Patient] by [Means] at [Time]."
    triggers: [destroy, destruction, demolish, dismantle, raze, devastate]

  Dispersal:
    description: Things are spread over a wide area.
    template: "[Agent] or [Cause] spread [Individuals] over [Goal_area] at [Place]."
    triggers: [spread, disperse, scatter, distribute, disseminate]

  Earnings_and_losses:
    description: Someone makes or loses money.
    template: "[Earner] earned or lost [Earnings] from [Goods] at [Place] at [Time]."
    triggers: [earn, earnings, income, revenue, profit, loss]

  Education_teaching:
    description: Someone is taught a subject or a skill.
    template: "[Teacher] taught [Student] the [Subject], [Skill] or [Fact] in [Course]."
    triggers: [teach, taught, train, educate, education, study, learn, instruct]

  Emergency:
    description: A danger calls for action at once.
    template: "[Undesirable_event] caused an emergency at [Place]."
    triggers: [emergency, crisis, urgent, alert]

  Employment:
    description: Someone works for pay.
    template: >-
      [Employer] employed [Employee] as [Position] in [Field] to do [Task], on [Type] terms, at
      [Place_of_employment] in [Place] at [Time].
    triggers: [employ, employment, work, job, hire, staff]

  Emptying:
    description: A container or an area is cleared of something.
    template: "[Agent] emptied [Source] of [Theme]."
    triggers: [empty, clear, drain, purge, strip, rid]

  Exchange:
    description: Two parties give things to each other.
    template: "[Exchangers] swapped [Themes]: [Exchanger_1] gave [Theme_1] to [Exchanger_2] for [Theme_2]."
    triggers: [exchange, swap, trade, barter]

  Expansion:
    description: Something gets or is made bigger or smaller.
    template: "[Agent] expanded [Item] in [Dimension] from [Initial_size] to [Result_size]."
    triggers: [expand, expansion, grow, grew, enlarge, shrink, shrank]

  Filling:
    description: A container or a surface is filled or covered.
    template: "[Agent] filled [Goal] with [Theme]."
    triggers: [fill, load, cover, pack, flood, coat]

  GetReady:
    description: Someone prepares for something.
    template: "[Protagonist] got ready for [Activity]."
    triggers: [prepare, preparation, ready, brace]

  Getting:
    description: Someone comes to have a thing.
    template: "[Recipient] obtained [Theme] from [Source] by [Means] at [Time]."
    triggers: [get, got, obtain, acquire, acquisition, gain, won, secure]

  Giving:
    description: Someone hands a thing to another.
    template: "[Offerer] gave [Theme] to [Recipient]."
    triggers: [give, gave, given, gift, donate, offer, contribute]

  Hindering:
    description: Something makes an action harder.
    template: "[Hindrance] hindered [Protagonist] in [Action]."
    triggers: [hinder, hamper, impede, obstruct, delay, interfere]

  Hold:
    description: Someone grips a thing.
    template: "[Manipulator] held [Entity]."
    triggers: [hold, held, grab, grip, grasp, clutch]

  Hostile_encounter:
    description: Two sides fight.
    template: >-
      [Sides] fought over [Issue], [Side_1] against [Side_2], with [Instrument] at [Place] at [Time].
    triggers: [fight, fought, war, battle, conflict, clash, struggle, combat]

  Influence:
    description: Someone or something affects what a person does.
    template: >-
      [Agent], [Behavior] or [Situation] influenced [Cognizer] to take [Action] or to make [Product].
    triggers: [influence, inspire, affect, encourage, tempt, push]

  Ingestion:
    description: Someone eats or drinks.
    template: "[Ingestor] ate or drank [Ingestibles]."
    triggers: [eat, ate, eaten, drink, drank, consume, dine]

  Judgment_communication:
    description: Someone voices praise or blame.
    template: >-
      [Communicator] praised or criticised [Evaluee] to [Addressee] for [Reason] regarding [Topic] in [Medium]
      at [Time].
    triggers: [accuse, criticize, praise, condemn, blame, denounce, acclaim]

  Killing:
    description: Someone or something ends a life.
    template: "[Killer] or [Cause] killed [Victim] with [Instrument] by [Means] at [Place] at [Time]."
    death_role: Victim
    triggers: [kill, murder, assassinate, massacre, slay, slain, deadly]

  Know:
    description: Someone is or becomes aware of something.
    template: "[Cognizer] noticed [Phenomenon] about [Topic] from [Evidence] with [Instrument] at [Time]."
    triggers: [know, knew, discover, notice, detect, find, found, recognize]

  Labeling:
    description: Someone calls a thing by a certain word.
    template: "[Speaker] labelled [Entity] as [Label] at [Time]."
    triggers: [label, term, call, brand, dub]

  Legality:
    description: An action or a thing is allowed or forbidden by law.
    template: "[Action] or [Object] is legal or illegal."
    triggers: [legal, illegal, lawful, unlawful, illicit, legitimate]

  Manufacturing:
    description: Goods are made in quantity.
    template: >-
      [Producer] manufactured [Product] from [Resource] with [Instrument] in [Factory] at [Place] at [Time].
    triggers: [manufacture, produce, production, make, made, fabricate]

  Motion:
    description: Something changes its place.
    template: >-
      [Agent] or [Cause] moved [Theme] by [Means] from [Source] along [Path] through [Area] to [Goal], over
      [Distance] at [Speed] at [Time].
    triggers: [move, go, went, gone, fly, flew, drift, roll, threw]

  Motion_directional:
    description: Something moves up or down.
    template: "[Theme] fell or rose in [Direction] from [Source] along [Path] in [Area]."
    triggers: [fall, fell, drop, rise, rose, plunge, descend]

  Openness:
    description: A place can or can't be entered.
    template: "[Useful_location] is open or closed to [Theme]."
    triggers: [open, closed, shut, accessible]

  Participation:
    description: Someone takes part in something.
    template: "[Participants] took part in [Event]."
    triggers: [participate, participation, involve, engage, party]

  Perception_active:
    description: Someone looks or listens on purpose.
    template: "[Perceiver_agentive] watched [Phenomenon] in [Direction]."
    triggers: [watch, look, listen, observe, stare, gaze, view]

  Placing:
    description: Someone puts a thing somewhere.
    template: "[Agent] or [Cause] put [Theme] in [Location]."
    triggers: [put, place, set, lay, laid, install, insert, hung]

  Practice:
    description: Someone repeats an action to get ready.
    template: "Someone rehearsed [Action] for [Occasion]."
    triggers: [practice, practise, rehearse, exercise, drill]

  Presence:
    description: Something exists or is in a place.
    template: >-
      [Entity] was present at [Place] at [Time] for [Duration], under [Circumstances], to serve
      [Inherent_purpose].
    triggers: [exist, existence, present, presence, remain, absent]

  Preventing_or_letting:
    description: Something is stopped from happening, or allowed to.
    template: "[Agent] or [Potential_hindrance] prevented or allowed [Event]."
    triggers: [prevent, allow, let, permit, stop, avoid, enable, ban]

  Process_end:
    description: Something that was going on stops.
    template: "[Agent] or [Cause] ended [Process] or [State] with [Final_subevent] at [Time]."
    triggers: [end, finish, stop, cease, halt, conclude, complete]

  Process_start:
    description: Something begins to happen.
    template: "[Agent] began [Event] with [Initial_subevent] at [Time]."
    triggers: [begin, began, begun, start, commence, launch, erupt]

  Protest:
    description: Someone speaks out for or against something.
    template: "[Arguer] protested to [Addressee] about [Content]."
    triggers: [protest, object, complain, argue, oppose]

  Quarreling:
    description: People argue with each other.
    template: "[Arguers] quarrelled over [Issue]."
    triggers: [quarrel, argue, argument, dispute, bicker, squabble]

  Ratification:
    description: A body makes a proposal binding.
    template: "[Ratifier] ratified [Proposal] at [Time]."
    triggers: [ratify, ratification, approve, endorse]

  Receiving:
    description: Someone is handed a thing.
    template: "[Recipient] received [Theme] from [Donor] at [Time]."
    triggers: [receive, receipt, accept, inherit]

  Recovering:
    description: Someone or something gets back to a good state.
    template: "[Entity] recovered at [Time]."
    triggers: [recover, recovery, heal, recuperate, revive, restore]

  Removing:
    description: Something is taken away from a place.
    template: "[Agent] or [Cause] removed [Theme] from [Source]."
    triggers: [remove, removal, withdraw, withdrew, extract, eliminate, expel, took]

  Request:
    description: Someone asks or tells another to do something.
    template: "[Speaker] asked [Addressee] for [Message] in [Medium]."
    triggers: [ask, request, demand, order, urge, invite, beg]

  Research:
    description: Someone studies a question in depth.
    template: "[Researcher] did research on [Topic] in [Field]."
    triggers: [research, study, investigate, experiment]

  Resolve_problem:
    description: A problem is dealt with.
    template: "[Agent] or [Cause] solved [Problem] by [Means]."
    triggers: [solve, resolve, settle, fix, handle, dealt]

  Response:
    description: Someone acts because of what has happened.
    template: "[Agent] or [Responding_entity] reacted to [Trigger] with [Response] at [Time]."
    triggers: [respond, response, react, reaction]

  Reveal_secret:
    description: Someone makes known what was hidden.
    template: "[Speaker] revealed [Information] about [Topic] to [Addressee] at [Time]."
    triggers: [reveal, disclose, admit, confess, leak, expose]

  Revenge:
    description: Someone does harm in return for a wrong.
    template: >-
      [Avenger] took revenge on [Offender] with [Punishment] for [Injury] done to [Injured_party] at [Time].
    triggers: [revenge, avenge, retaliate, retaliation, vengeance, reprisal, sanction]

  Rite:
    description: A religious ceremony is held.
    template: "[Member] performed a rite of [Type] on [Object] at [Time]."
    triggers: [ritual, rite, pray, prayer, worship, baptize, sacrifice]

  Scrutiny:
    description: Someone examines a thing closely.
    template: >-
      [Cognizer] searched [Ground] for [Phenomenon] or [Unwanted_entity] with [Instrument] at [Time].
    triggers: [examine, inspect, inspection, search, analyze, monitor, scan]

  Self_motion:
    description: A person or an animal moves by its own power.
    template: >-
      [Self_mover] walked or ran [Distance] in [Direction] from [Source] along [Path] to [Goal] at [Time].
    triggers: [walk, run, ran, climb, march, swim, swam, rush, crawl]

  Sending:
    description: Someone has a thing taken to another.
    template: >-
      [Sender] sent [Theme] by [Vehicle] from [Source] to [Recipient] in [Goal], at [Place] at [Time].
    triggers: [send, sent, ship, shipment, export, dispatch, mail]

  Sign_agreement:
    description: A party signs a treaty or a contract.
    template: "[Signatory] signed [Agreement] at [Place] at [Time]."
    triggers: [sign, signature, signatory, accede]

  Social_event:
    description: People get together to enjoy themselves.
    template: "[Social_event] was held for [Beneficiary] to mark [Occasion]."
    triggers: [party, celebration, festival, dinner, banquet, reception]

  Statement:
    description: Someone says or writes something.
    template: "[Speaker] said [Message] to [Addressee] in [Medium] at [Place] at [Time]."
    triggers: [say, said, state, announce, claim, report, declare, explain]

  Supply:
    description: Someone provides what another needs.
    template: "[Supplier] supplied [Theme] to [Recipient] for [Imposed_purpose] at [Time]."
    triggers: [supply, provide, provision, equip, furnish]

  Supporting:
    description: Someone backs a person or a cause.
    template: "[Supporter] supported [Supported] at [Time]."
    triggers: [support, back, endorse, bolster, uphold, upheld]

  Telling:
    description: Someone informs a listener.
    template: "[Speaker] told [Addressee] that [Message] at [Time]."
    triggers: [tell, told, inform, notify, advise, assure]

  Terrorism:
    description: Someone uses violence on civilians to spread fear.
    template: "[Terrorist] terrorised [Victim] by [Act] with [Instrument]."
    triggers: [terrorism, terrorist, terror, terrorize]

  Testing:
    description: Someone tries a thing out to see how it works.
    template: >-
      [Tester] tested [Product] for [Tested_property] by [Means] under [Circumstances] at [Time], with
      [Result].
    triggers: [test, trial, tried, evaluate]

  Theft:
    description: Someone takes what is not theirs.
    template: "[Perpetrator] stole [Goods] from [Source] with [Instrument] by [Means] at [Time]."
    triggers: [steal, stole, stolen, theft, rob, embezzle, snatch]

  Traveling:
    description: Someone makes a journey.
    template: >-
      [Traveler] travelled with [Entity] by [Means] for [Distance] along [Path] through [Area] to [Goal] for
      [Purpose], at [Place] at [Time].
    triggers: [travel, journey, trip, tour, voyage, visit]

  Using:
    description: Someone employs a thing for a purpose.
    template: "[Agent] used [Instrument] for [Purpose] at [Place] at [Time]."
    triggers: [use, utilize, employ, apply, operate]

  Wearing:
    description: Someone has clothes on.
    template: "[Wearer] wore [Clothing] on [Body_location]."
    triggers: [wear, wore, worn, dressed, clad]

  Writing:
    description: Someone composes a text.
    template: "[Author] wrote [Text] to [Addressee] with [Instrument]."
    triggers: [write, wrote, written, draft, compose, pen]
