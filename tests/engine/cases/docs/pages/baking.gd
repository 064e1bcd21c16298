extends "res://cases/docs/page.gd"


func sample_1():
	var centre = Vector3(50, 0, 0)
	World.box(self, Vector3(2, 2, 2), centre)
	var mapper = World.mapper(self)
	await run({mapper = mapper})
	check(mapper.is_baked())
	check_eq(mapper.get_blocking(mapper.world_to_voxel(centre)), 1.0, "the volume was fitted")
