extends "res://test_case.gd"
## What a running game shows: drawings, statistics, and why a bake is stale.

const World := preload("res://support/world.gd")


func test_meshes_exist_only_while_something_is_debugged():
	World.walled_yard(self)
	var mapper = await World.baked(self)
	var navigator = World.agent(self, Vector3(-6, 2, 0))
	navigator.target_position = Vector3(6, 2, 0)
	await navigator.path_changed
	await frames(1)
	var objects = func(): return Performance.get_monitor(Performance.OBJECT_COUNT)
	# The first drawing makes the material that all share.
	for is_enabled in [true, false]:
		mapper.debug_enabled = is_enabled
		await frames(3)
	var before = objects.call()
	for node in [mapper, navigator]:
		node.debug_enabled = true
		await frames(3)
		check(objects.call() > before, node.get_class())
		node.debug_enabled = false
		await frames(3)
		check_eq(objects.call(), before, node.get_class())


func test_one_switch_draws_everything_and_follows_visible_navigation():
	World.walled_yard(self)
	await World.baked(self)
	World.agent(self, Vector3(-6, 2, 0)).target_position = Vector3(6, 2, 0)
	var crowd = NavCrowd3D.new()
	crowd.initial_count = 3
	add_child(crowd)
	var manager = NavigatorManager.get_singleton()
	var objects = func(): return Performance.get_monitor(Performance.OBJECT_COUNT)
	for is_enabled in [true, false]:
		manager.debug_enabled = is_enabled
		await frames(10)
	var before = objects.call()
	for switch in [[get_tree(), "debug_navigation_hint"], [manager, "debug_enabled"]]:
		switch[0].set(switch[1], true)
		await frames(3)
		check(manager.debug_enabled and objects.call() > before, switch[1])
		switch[0].set(switch[1], false)
		await frames(3)
		check(not manager.debug_enabled and objects.call() == before, switch[1])
	get_tree().debug_navigation_hint = true
	manager.debug_enabled = false
	await frames(3)
	check_eq(objects.call(), before, "the switch overrides the menu")
	get_tree().debug_navigation_hint = false
	manager.debug_enabled = false


func test_statistics_are_shown_and_never_saved():
	await World.baked(self)
	var navigator = World.agent(self, Vector3.ZERO)
	check_eq(navigator.stats_state, "No target")
	navigator.target_position = Vector3(6, 0, 0)
	check_eq(navigator.stats_state, "Waiting for a path")
	await navigator.path_ready
	check_eq([navigator.stats_state, navigator.stats_length], ["Under way", 6.0])
	for node in [navigator, NavigatorManager.get_singleton()]:
		var shown = node.get_property_list().filter(
			func(it): return it.usage & PROPERTY_USAGE_READ_ONLY
		)
		check(
			shown.size() >= 6 and shown.all(func(it): return not it.usage & PROPERTY_USAGE_STORAGE)
		)


func test_a_bake_is_stale_when_the_level_the_place_or_a_setting_changes():
	var wall = World.walled_yard(self)
	var mapper = await World.baked(self)
	transform = Transform3D(Basis(Vector3.UP, 0.7), Vector3(100, 3, 0))
	World.box(self, Vector3.ONE, Vector3(0, 50, 0))
	await physics_frames(2)
	check_eq(mapper.get_stale_reason(), "")
	for each in [
		[wall, "position", "colliders"],
		[mapper, "position", "moved"],
		[mapper.data, "size", "setting"]
	]:
		each[0].set(each[1], each[0].get(each[1]) + Vector3.RIGHT)
		check(each[2] in mapper.get_stale_reason(), each[2])
