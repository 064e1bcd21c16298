@tool
extends RefCounted
## Shows every gizmo and warning, and bakes a large map.


func run(hands):
	await hands.open_new_scene("res://gizmos.tscn")
	hands.box("Floor", Vector3(20, 0.5, 14), Vector3(0, -0.25, 0))
	hands.box("West", Vector3(4, 2, 6), Vector3(-5, 1, 0))
	hands.box("East", Vector3(4, 2, 6), Vector3(1, 1, 0))
	var mapper = hands.add("NavigationMapper3D", "Mapper", {position = Vector3(0, 3, 0)})
	mapper.data.size = Vector3(20, 8, 14)
	mapper.data.drop_height = 2.5
	mapper.data.jump_distance = 3.5
	hands.add(
		"NavLink3D", "Ladder", {start_position = Vector3(5, 0, 4), end_position = Vector3(2, 2, 2)}
	)
	hands.add("NavRoof3D", "Roof", {position = Vector3(7, 1.5, -4), size = Vector3(4, 3, 4)})
	hands.add("NavObstacle3D", "Crate", {position = Vector3(7, 0.75, 2), size = Vector3.ONE * 1.5})
	await hands.look(Vector3(6, 11, 13), Vector3.ZERO)
	await hands.bake(mapper)
	await hands.picture("links")

	mapper.show_links = false
	mapper.show_blocked = true
	mapper.preview_agent = NavigationMapper3D.PREVIEW_FLYER
	mapper.slice_axis = 3
	mapper.test_node = hands.add("Marker3D", "Probe", {position = Vector3(3.9, 1.4, 3.6)})
	await hands.picture("slice")
	mapper.slice_axis = 0
	mapper.show_blocked = false
	mapper.preview_agent = NavigationMapper3D.PREVIEW_AUTOMATIC
	mapper.default_settings = NavPathSettings.new()
	mapper.default_settings.agent_type = NavPathSettings.AGENT_WALKER
	await hands.picture("floors")
	mapper.show_travelable = false

	var agent = hands.add("Navigator3D", "Agent", {position = Vector3(90, 0, 0), radius = 0.1})
	await hands.warns(agent, "outside every map")
	await hands.warns(agent, "too coarse")
	await hands.warns(hands.add("NavFollower3D", "Follower", {}, mapper), "no path to follow")
	await _areas(hands, agent)
	await _large(hands, mapper)
	await _heights(hands)


func _areas(hands, agent):
	var size = Vector3(4, 2, 3)
	hands.add("NavArea3D", "Road", {area_name = &"road", position = Vector3(-5, 1, 5), size = size})
	var mud = hands.add("NavArea3D", "Mud", {position = Vector3(1, 1, 5), size = size})
	await hands.warns(mud, "changes nothing")
	mud.area_name = &"mud"
	agent.settings = NavPathSettings.new()
	agent.settings.area_costs = {&"mudd": 3.0}
	await hands.warns(agent, "mudd")
	hands.select(mud)
	await hands.wait(0.5)
	await hands.drag(Vector3(3, 1, 5), Vector3(5, 1, 5))
	hands.check(absf(mud.size.x - 6) < 0.2, "a handle moves an area's side: %s" % mud.size)
	await hands.picture("areas")


func _large(hands, mapper):
	mapper.position.y = 500
	await hands.bake(mapper)
	await hands.warns(mapper, "bake is empty")
	mapper.position.y = 3
	mapper.data.drop_height = 0
	mapper.data.jump_distance = 0
	mapper.data.voxel_size = 0.029
	mapper.default_settings = null
	mapper.show_blocked = true
	await hands.until(func(): return "91,98" in hands.figures(), "an estimate shows")
	await hands.press("VoxNavToolbar", "Bake")
	mapper.cancel_bake()
	hands.check(await mapper.bake_finished == ERR_SKIP, "a bake can be cancelled")
	await hands.bake(mapper)
	await hands.picture("large")
	await hands.press("VoxNavToolbar", "Clear")


func _heights(hands):
	await hands.open_new_scene("res://heights.tscn")
	var noise = FastNoiseLite.new()
	noise.frequency = 0.02
	var values = {size = Vector2(20, 20), height_image = noise.get_image(65, 65), height_scale = 4}
	var mapper = hands.add(
		"NavHeightMapper3D", "Heights", values.merged({samples_per_dimension = 32})
	)
	mapper.flight_height = 0.5
	await hands.bake(mapper)
	var agent = hands.add("Navigator3D", "Bird", {position = Vector3(1, 2, 1), radius = 0.3})
	agent.target_position = Vector3(19, 2, 19)
	await hands.until(func(): return agent.stats_length > 25, "a path over the heights shows")
	await hands.look(Vector3(14, 15, 28), Vector3(10, 0, 10))
	await hands.picture("heights")
