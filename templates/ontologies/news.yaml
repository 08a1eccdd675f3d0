# The eight event types of M2E2 (Li et al. 2020), with the templates of MMUTF's table 5
# (Seeberger et al. 2024), and two text-only types that M2E2 lacks.
# All other words are Rolecall's own; none is taken from M2E2's text or labels.
format: 1
events:
  Movement:Transport:
    description: People, vehicles or weapons travel or are moved from one place to another.
    template: "[Agent] transported [Artifact] in [Vehicle] from [Origin] to [Destination]."
    triggers: [travel, arrive, transport, flee, fled, evacuate, visit, trip, cross, deport, return, leave, deploy, fly]
    roles:
      Agent: Who drives or moves someone or something else.
      Artifact: The people or things that move.
      Vehicle: What carries them.
      Origin: Where the journey starts.
      Destination: Where the journey ends.
    photos:
      - people travelling in a crowded boat
      - passengers boarding a bus or a train
      - a convoy of trucks or military vehicles on a road
      - refugees walking with their belongings
      - a person driving a car
      - passengers stepping off an airplane
      - rescuers carrying a person on a stretcher
      - people riding on the back of a truck
      - a person rowing a boat
      - a person pushing a loaded cart
      - a truck hauling cargo
      - soldiers riding on an armoured vehicle
      - a family riding a motorcycle
      - passengers seated inside a vehicle
      - aid being loaded onto a helicopter
    boxes:
      Artifact:
        classes: [person]
        looks_like: [a passenger, a traveller, a refugee, a person being carried]
      Agent:
        classes: [person]
        looks_like: [a driver at the wheel, a person steering or rowing, a rescue worker in uniform]
      Vehicle:
        classes: [car, truck, bus, train, boat, airplane, motorcycle, bicycle]
        looks_like: [a vehicle, a car, a truck, a bus, a train, a boat, an airplane]

  Conflict:Attack:
    description: Someone uses physical violence to hurt people or damage things.
    template: "[Attacker] attacked [Target] using [Instrument] at [Place]."
    causes_casualties: true
    triggers: [attack, bombing, shooting, shot, war, fighting, clash, airstrike, assault, explosion, fire, violence, raid,
      shelled, invaded]
    roles:
      Attacker: Who uses the violence.
      Target: Who or what is hit.
      Instrument: The weapon.
      Place: Where it happens.
    photos:
      - soldiers firing their weapons in combat
      - rioters throwing stones in a street clash
      - an explosion with fire and smoke after a bombing
      - people fighting and hitting each other
      - riot police firing tear gas
      - a gunman shooting a rifle
      - artillery or a rocket being fired
      - a masked man hurling a petrol bomb
      - police beating people with batons
      - a street brawl
      - rioters smashing and burning a car
      - a gun battle with smoke
    boxes:
      Attacker:
        classes: [person]
        looks_like: [a person firing a weapon, a person throwing something, a person hitting someone, a soldier]
      Target:
        classes: [person, car, bus, truck]
        looks_like: [an injured person on the ground, a burning or wrecked vehicle]
      Instrument:
        classes: [knife, baseball bat]
        looks_like: [a gun, a weapon]

  Conflict:Demonstrate:
    description: People gather in public to protest or to demand something.
    template: "[Entity] protested besides [Police] using [Instrument] at [Place]."
    triggers: [protest, demonstration, rally, march, riot, strike, sit-in, picket]
    roles:
      Entity: Who protests.
      Police: The forces that watch or confront them.
      Instrument: Their signs, banners or flags.
      Place: Where it happens.
    photos:
      - protesters holding signs and banners
      - a crowd marching in a street demonstration
      - demonstrators shouting slogans at a political rally
      - protesters facing a line of police
      - a protester holding a placard
      - activists with a megaphone at a protest
      - striking workers on a picket line
      - a sit-in protest
      - an angry crowd waving flags and raising fists
      - a protest march behind a large banner
    boxes:
      Entity:
        classes: [person]
        looks_like: [a protester, a person holding a sign, a person in a crowd]
      Police:
        classes: [person]
        looks_like: [a police officer in uniform, riot police with helmets]
      Instrument:
        looks_like: [a sign with a slogan, a banner, a flag]

  Justice:Arrest-Jail:
    description: The authorities take someone into custody or keep them in prison.
    template: "[Person] was sent to jail or arrested by [Agent] using [Instrument] at [Place]."
    triggers: [arrest, detain, jail, imprison, custody, detention, apprehend, capture]
    roles:
      Person: Who is held.
      Agent: Who makes the arrest.
      Instrument: What restrains them.
      Place: Where it happens.
    photos:
      - a handcuffed person being led away
      - a person held with their arms behind their back
      - a person being arrested
      - a person pinned to the ground and handcuffed
      - prisoners behind bars
      - a protester being dragged away
    boxes:
      Agent:
        classes: [person]
        looks_like: [a police officer in uniform, riot police with helmets, a soldier]
      Person:
        classes: [person]
        looks_like: [a civilian being arrested, a suspect in handcuffs, a person in casual clothes]
      Instrument:
        looks_like: [handcuffs]

  Contact:Phone-Write:
    description: People communicate directly by phone, letter or message.
    template: "[Entity] called or texted messages using [Instrument] at [Place]."
    triggers: [call, phone, telephone, letter, email, wrote, text, message]
    roles:
      Entity: Who takes part.
      Instrument: The phone or other device.
      Place: Where they are.
    photos:
      - a person talking on the phone
      - a person texting on a mobile phone
      - a person writing a letter
      - a woman holding a phone to her ear
      - a man making a telephone call
      - a person looking down and typing a message on a smartphone
    boxes:
      Entity:
        classes: [person]
      Instrument:
        classes: [cell phone, laptop]

  Contact:Meet:
    description: People come together to talk face to face.
    template: "[Entity] met at [Place]."
    triggers: [meet, met, meeting, talks, summit, conference, negotiation]
    roles:
      Entity: Who takes part.
      Place: Where they meet.
    photos:
      - officials sitting around a table in a meeting
      - two leaders shaking hands
      - politicians talking face to face
      - delegates at a summit
      - a business meeting in a conference room
      - two people greeting each other with a handshake
      - leaders seated in armchairs for talks
      - a group discussion around a table
      - a committee meeting
    boxes:
      Entity:
        classes: [person]

  Life:Die:
    description: A person's life ends, by violence, accident or illness.
    template: "[Agent] killed [Victim] with [Instrument] at [Place]."
    death_role: Victim
    triggers: [kill, die, death, dead, murder, assassinate, massacre, execute, drown]
    roles:
      Agent: Who kills.
      Victim: Who dies.
      Instrument: The weapon.
      Place: Where it happens.
    photos:
      - dead bodies lying on the ground
      - mourners carrying a coffin at a funeral
      - a corpse covered with a sheet
      - body bags after a disaster
    boxes:
      Victim:
        classes: [person]
        looks_like: [a dead body, a person lying on the ground]
        unlike: [a mourner, a person standing, a rescue worker]

  Transaction:Transfer-Money:
    description: Someone pays, gives or lends money to someone else.
    template: "[Giver] paid [Recipient] with [Money] for the benefit of [Beneficiary] at [Place]."
    triggers: [pay, paid, donate, fund, loan, lend, bribe, payment]
    roles:
      Giver: Who pays.
      Recipient: Who is paid.
      Money: The amount.
      Beneficiary: Who gains by it.
      Place: Where it happens.
    photos:
      - a person handing banknotes to another person
      - a person counting cash at a counter
    boxes:
      Giver:
        classes: [person]
        looks_like: [a customer paying, a person handing over money]
      Recipient:
        classes: [person]
        looks_like: [a cashier or seller, a person receiving money]
      Money:
        looks_like: [banknotes]

  Life:Injure:
    description: A person is physically hurt, by violence or accident.
    template: "[Agent] injured [Victim] with [Instrument] at [Place]."
    injury_role: Victim
    triggers: [injure, injury, wound, hurt, maim, mutilate]
    roles:
      Agent: Who causes the injury.
      Victim: Who is hurt.
      Instrument: The weapon.
      Place: Where it happens.
    text_only: true

  Conflict:Kidnap:
    description: Someone who is no authority seizes a person or holds them hostage.
    template: "[Agent] kidnapped [Victim] at [Place]."
    triggers: [kidnap, abduct, abduction, hostage, snatch, captivity]
    roles:
      Agent: Who takes or holds them.
      Victim: Who is taken.
      Place: Where it happens.
    text_only: true

# Kinds of photo that show none of these events. They compete with each type's `photos`.
no_event:
  - a portrait of a person
  - people posing for a group picture
  - a person giving a speech at a podium
  - an audience watching a show
  - people playing sports
  - a festive parade or celebration
  - a wedding or a ceremony
  - people at work
  - a person doing chores at home
  - a person enjoying a hobby
  - people eating and drinking
  - people shopping
  - children in a classroom
  - a doctor with a patient
  - a person using a computer
  - soldiers or police standing on guard
  - a traffic accident
  - a parked vehicle
  - a building or a street
  - a landscape
  - an animal
  - a map, a chart or a logo
