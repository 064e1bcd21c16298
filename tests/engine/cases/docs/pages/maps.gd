extends "res://cases/docs/page.gd"


func sample_1():
	var centre = Vector3(50, 0, 0)
	World.box(self, Vector3(2, 2, 2), centre)
	var mapper = World.mapper(self)
	await run({mapper = mapper})
	check(mapper.is_baked())
	check_eq(mapper.get_blocking(mapper.world_to_voxel(centre)), 1.0, "the volume was fitted")


## As the page's table says, 1.1 m let a radius of 0.5 m through voxels of 0.25 m, but not of 1 m.
func sample_2():
	for side in [-1, 1]:
		World.box(self, Vector3(0.4, 20, 20), Vector3(0, 0, side * 10.55 + 0.1))
	for voxel_size in [0.25, 1.0]:
		var mapper = await World.baked(self, Vector3(12, 6, 12), voxel_size)
		var made = await run({mapper = mapper, from = Vector3(-3, 0, 0.1), to = Vector3(3, 0, 0.1)})
		check_eq(made.fits, voxel_size == 0.25)
