# GenEARL with small local models.
image_roles: genearl
