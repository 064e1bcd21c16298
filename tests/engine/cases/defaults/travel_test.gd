extends "res://support/scene_case.gd"
## Portals, and passes in the mountains.

const Land := preload("res://support/land.gd")


class Witness:
	extends Node3D

	var resets := []

	func _notification(what):
		if what == NOTIFICATION_RESET_PHYSICS_INTERPOLATION:
			resets.append(global_position)


func test_a_teleport_resets_physics_interpolation_and_a_line_does_not():
	ground()
	World.box(self, Vector3(0.5, 20, 40))
	await ready_for_walkers()
	var link = NavLink3D.new()
	link.start_position = Vector3(-3, 0, 0)
	link.end_position = Vector3(3, 0, 0)
	add_child(link)
	get_tree().physics_interpolation = true
	# Each is a cost and a traversal. Nothing but a teleport gets past the wall without touching it.
	for each in [[0, link.TRAVERSE_AUTO], [1, link.TRAVERSE_AUTO], [1, link.TRAVERSE_STRAIGHT]]:
		link.travel_cost = each[0]
		link.traversal = each[1]
		var expected = [] if link.traversal == link.TRAVERSE_STRAIGHT else [3]
		for kind in ["CharacterBody3D", "RigidBody3D", "Node3D"]:
			var walker = Walker.new(self, Vector3(-5, 0, 0), Vector3(5, 0, 0), kind)
			var witness = Witness.new()
			walker.body.add_child(witness)
			await physics_frames(2)
			witness.resets.clear()
			await Walker.arrive(self, [walker], 5)
			check_eq(witness.resets.map(func(at): return roundi(at.x)), expected, kind)
			walker.body.free()
	get_tree().physics_interpolation = false


func test_a_flight_takes_a_pass_wherever_it_lies_in_the_ridge():
	for height in [60, 300]:
		for aside in [-110, -75, 60, 90]:
			var image = Image.create_empty(500, 500, false, Image.FORMAT_RF)
			image.fill_rect(Rect2i(230, 0, 30, 500), Color(height, 0, 0))
			image.fill_rect(Rect2i(230, 230 + aside / 2, 30, 40), Color.BLACK)
			var mapper = await Land.baked(self, {height_image = image})
			for values in [{}, {los_optimization = false}, {include_smoothed_path = true}]:
				var from = Vector3(150, 5, 480)
				var result = mapper.find_path(from, Vector3(850, 5, 520), World.settings(values))
				var points = Array(result.path + result.smoothed_path)
				var top = points.map(func(at): return at.y).max()
				check(top < 10, "%s climbs to %s" % [[height, aside, values], top])
			mapper.queue_free()
