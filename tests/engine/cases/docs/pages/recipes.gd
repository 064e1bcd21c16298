extends "res://cases/docs/printed_tree.gd"
## Each scene adds to its printed tree only what the page leaves to the reader: walls, and where
## things stand.

const EYES := Vector3(0, 1.6, 0)
## The two sides of the wall that has a door.
const OUTSIDE := Vector3(-3, 0, 6)
const INSIDE := Vector3(2, 0, -6)
const UPSTAIRS := Vector3(3, 4, -6)


## Chase.
func sample_1():
	var level = _yard()
	var enemy = _place("Enemy", Vector3(-6, 0, -4))
	var player = _place("Player", Vector3(6, 0, -4))
	var distances = []
	enemy.attacked.connect(func(): distances.append(_distance(enemy, player)))
	add_child(level)
	check(await until(func(): return distances.size() == 2), "it comes around the wall")
	await _walk(player, Vector3(12, 0, -10), 8.0)
	var before = distances.size()
	check(await until(func(): return distances.size() > before), "it follows")
	check(distances.max() < 1.2, "it attacks only from close by: %s" % [distances])


## Patrol. The player is first in range and ahead of the guard, but behind the wall.
func sample_2():
	var level = _yard()
	var guard = _place("Guard", Vector3(-6, 0, 0))
	var player = _place("Player", Vector3(2, 0, -9))
	var posts = [_place("Gate", Vector3(-3, 0, -6)), _place("Tower", Vector3(-9, 0, 2))]
	var targets = []
	_each_tick(func(): targets.append(guard.navigator.target_node))
	add_child(level)
	for post in posts:
		check(await _comes_near(guard, post.position), "it visits " + post.name)
	check(player not in targets, "it doesn't see through the wall")
	player.position = Vector3(-3, 0, -12)
	check(await _comes_near(guard, player.position), "it chases")
	player.position = Vector3(14, 0, -14)
	check(await until(func(): return guard.navigator.target_node == null), "it gives up")
	for post in posts:
		check(await _comes_near(guard, post.position), "it returns to " + post.name)


## Wander. A closed pen is within its radius.
func sample_3():
	var level = _yard()
	var home = Vector3(-8, 0, 0)
	var villager = _place("Villager", home)
	var pen = AABB(Vector3(-12, -1, 2), Vector3(4, 4, 4))
	World.room(_nodes.Ground, 4, pen.get_center())
	var stops = []
	add_child(level)
	villager.navigator.target_reached.connect(func(): stops.append(villager.position))
	var ends = World.record(villager.navigator.navigation_finished)
	check(await until(func(): return ends.size() == 5))
	check_eq(stops.size(), 5, "it reaches every point")
	check(stops.all(func(at): return at.distance_to(home) < 9 and not pen.has_point(at)))
	check(stops.any(func(at): return at.distance_to(stops[0]) > 3), "it moves about")


## Flee.
func sample_4():
	var level = _yard()
	var villager = _place("Villager", Vector3(-2, 0, -4))
	var player = _place("Player", Vector3(-5, 0, -4))
	add_child(level)
	check(await until(func(): return _distance(villager, player) > 10), "it flees")
	await until(villager.navigator.is_target_reached)
	player.position = villager.position.move_toward(Vector3(-5, 0, -4), 3)
	check(await until(func(): return _distance(villager, player) > 10), "it flees again")


## Take cover.
func sample_5():
	var level = _yard()
	var soldier = _place("Soldier", Vector3(-5, 0, 6))
	var player = _place("Player", Vector3(-6, 0, -2))
	add_child(level)
	check(await until(soldier.is_in_position) and _sees(player, soldier))
	soldier.take_cover()
	await physics_frames(2)
	check(await until(soldier.is_in_position) and not _sees(player, soldier), "it hides")
	player.position = Vector3(8, 0, 6)
	await physics_frames(2)
	check(_sees(player, soldier), "the player has come around the wall")
	var is_hidden = func(): return soldier.is_in_position() and not _sees(player, soldier)
	check(await until(is_hidden), "it hides again")
	soldier.come_out()
	await physics_frames(2)
	check(await until(soldier.is_in_position) and _sees(player, soldier), "it comes out")
	check_near(_distance(soldier, player), 8.5, 3.9)


## Click to move.
func sample_6():
	var level = _yard()
	var hero = _place("Hero", Vector3(-6, 0, -4))
	add_child(level)
	await until(_nodes.NavigationMapper3D.is_baked)
	var spot = Vector3(4, 0, -2)
	var click = InputEventMouseButton.new()
	click.button_index = MOUSE_BUTTON_LEFT
	click.pressed = true
	click.position = _nodes.Camera3D.unproject_position(spot)
	get_viewport().push_input(click, true)
	check(await _comes_near(hero, spot, 0.3))


## A door that a lever opens.
func sample_7():
	var walker = _walker_at_door()
	var door = _nodes.Door
	var navigator = walker.get_node("Navigator3D")
	await _check_shut_out(walker)
	door.open()
	check(await until(func(): return walker.position.z < 0))
	check(door.position.x > 0.8, "the gap is as wide as the walker")
	check(await _comes_near(walker, INSIDE))
	door.close()
	await until(func(): return door.position.is_zero_approx())
	navigator.target_position = OUTSIDE
	await _check_shut_out(walker)


## A door that opens by itself.
func sample_8():
	var walker = _walker_at_door()
	_nodes.Door.is_locked = true
	await _check_shut_out(walker)
	_nodes.Door.is_locked = false
	check(await _comes_near(walker, INSIDE), "it passes once the door is unlocked")
	check(await until(func(): return _nodes.Panel.position.is_zero_approx()), "the door closes")
	walker.get_node("Navigator3D").target_position = OUTSIDE
	check(await _comes_near(walker, OUTSIDE), "it opens the closed door")


## A ladder.
func sample_9():
	var level = _two_storeys(0.0)
	var climber = _place("Climber", OUTSIDE)
	var heights = []
	climber.climb_started.connect(func(): heights.append(roundi(climber.position.y)))
	climber.climb_ended.connect(func(): heights.append(roundi(climber.position.y)))
	var overlaps = []
	_each_tick(func(): overlaps.append(_is_in_wall(climber)))
	add_child(level)
	for target in [UPSTAIRS, OUTSIDE]:
		climber.navigator.target_position = target
		check(await _comes_near(climber, target))
	check_eq(heights, [0, 4, 4, 0])
	check(true not in overlaps, "it stays out of the wall")


## A lift. Its platform is first at the wrong landing, and two workers want it at once.
func sample_10():
	var level = _two_storeys(-1.0)
	var workers = [_place("Worker", OUTSIDE), _nodes.Worker.duplicate()]
	workers[1].position.x += 5
	level.add_child(workers[1])
	var platform = _place("Platform", Vector3(0, 4, 0))
	var offsets = []
	var watch = func():
		for worker in workers:
			if absf(worker.position.y - 2) < 1.8:
				offsets.append(_distance(worker, platform))
	_each_tick(watch)
	add_child(level)
	_nodes.Lift.add_passenger(workers[1])
	for target in [UPSTAIRS, OUTSIDE]:
		var goals = [target, target + Vector3.LEFT * 5]
		for index in 2:
			workers[index].get_node("Navigator3D").target_position = goals[index]
		for index in 2:
			check(await _comes_near(workers[index], goals[index]))
	check(offsets.size() > 400 and offsets.max() < 0.1, "they ride on the platform, both ways")


## A platformer's companion. It crosses a gap of 2.5 m and a ledge, but can't get to the island.
func sample_11():
	var level = _build("Level")
	var start = Vector3(-6, 0, 0)
	var island = Vector3(36, 0, 0)
	World.slab(_nodes.Ground, Vector3(6, 1, 4), start)
	World.slab(_nodes.Ground, Vector3(10, 1, 4), Vector3(4.5, 0, 0))
	World.slab(_nodes.Ground, Vector3(5, 1.2, 4), Vector3(7, 1.2, 0))
	World.slab(_nodes.Ground, Vector3(4, 1, 4), island)
	var companion = _place("Companion", start)
	var player = _place("Player", Vector3(8.5, 1.2, 0))
	var landings = World.record(_nodes.NavFollower3D.landed)
	var stretches = []
	_each_tick(func(): stretches.append(_nodes.Model.scale.y))
	add_child(level)
	check(await _comes_near(companion, player.position, 2.1))
	player.position = start + Vector3.LEFT * 2
	check(await _comes_near(companion, player.position, 2.1), "it comes back")
	check_eq(landings.map(func(details): return details.missed), [false, false, false, false])
	check(stretches.max() > 1.2 and stretches.min() < 0.8, "it is animated")
	await _walk(player, player.position + Vector3.RIGHT, 4.0)
	player.position = island
	check(await _comes_near(companion, island), "it teleports")
	await physics_frames(60)
	check_near(companion.position, island, 2.1, "and stays")


## A horde. The player is far enough behind the wall for all to gather on that side.
func sample_12():
	var level = _yard()
	var horde = _place("Horde", Vector3(-10, 0, -4))
	var player = _place("Player", Vector3(10, 0, -8))
	add_child(level)
	var is_over = func(): return Array(horde.get_positions()).all(func(at): return at.x > 0)
	check_eq(horde.get_agent_count(), 200)
	check(await until(is_over), "all come around the wall")
	check_eq(_nodes.Zombies.multimesh.instance_count, 200)
	var killed = horde.explode(player.position, 3.0)
	check(killed > 10 and horde.get_agent_count() == 200 - killed)
	check(Array(horde.get_positions()).all(func(at): return at.distance_to(player.position) > 3))


## Fish. A rock reaches the surface in the middle of the pond, and the bait is on the bank.
func sample_13():
	var level = _build("Level")
	World.slab(_nodes.Ground, Vector3(20, 1, 20), Vector3(0, -3, 0))
	World.slab(_nodes.Ground, Vector3(1, 3, 6), Vector3.ZERO)
	for side in 4:
		var turn = Basis(Vector3.UP, side * PI / 2)
		World.box(_nodes.Ground, Vector3(4, 3, 20), turn * Vector3(8, -1.5, 0), turn)
	var fish = _place("Fish", Vector3(-4, -1, 0))
	var heights = []
	_each_tick(func(): heights.append(fish.position.y))
	var arrivals = World.record(_nodes.Navigator3D.target_reached)
	add_child(level)
	check(await until(func(): return arrivals.size() >= 4), "it swims about")
	fish.lure(Vector3(7, 0.5, 0))
	check(await _comes_near(fish, Vector3(5.7, -0.3, 0), 1.5), "it comes to the bank")
	arrivals.clear()
	check(await until(func(): return arrivals.size() >= 2), "it loses interest")
	check(heights.max() < -0.24, "its body stays under water: %s" % heights.max())


## Aircraft. A tower stands between the checkpoints.
func sample_14():
	var level = _build("Level")
	World.slab(_nodes.Ground, Vector3(240, 2, 240), Vector3.ZERO)
	World.slab(_nodes.Ground, Vector3(16, 70, 16), Vector3(0, 70, 0))
	var fighter = _place("Fighter", Vector3(0, 30, 60))
	var shots = World.record(fighter.fired)
	add_child(level)
	check(await _comes_near(fighter, _nodes.East.position, 10.5))
	var velocities = []
	var contacts = []
	_each_tick(func(): velocities.append(fighter.follower.get_velocity()))
	_each_tick(func(): contacts.append(fighter.get_slide_collision_count()))
	check(await _comes_near(fighter, _nodes.West.position, 10.5))
	check(shots.is_empty(), "it doesn't fire at checkpoints")
	fighter.attack(marker(Vector3(0, 15, -50)))
	check(await until(func(): return shots.size() >= 2), "it attacks twice")
	fighter.return_to_patrol()
	check(await _comes_near(fighter, _nodes.East.position, 10.5))
	check(velocities.all(func(it): return it.length() > 14.9), "it never slows down")
	check(velocities.all(func(it): return absf(it.normalized().y) < sin(deg_to_rad(25.5))))
	check_eq(contacts.max(), 0, "it touches nothing")


## A generated dungeon.
func sample_15():
	var scenes = []
	for quarters in [-1, 0, 1]:
		scenes.append(await _saved_room(quarters))
	var dungeon = _build("Dungeon")
	dungeon.room_scenes.assign(scenes)
	add_child(dungeon)
	var mappers = dungeon.find_children("*", "NavigationMapper3D", true, false)
	check_eq(mappers.size(), 8)
	check(mappers.all(func(it): return it.is_baked() and not it.is_baking()), "nothing is baked")
	check(mappers.any(func(it): return it.global_basis.z.z < 0.5), "some rooms are turned")
	check(await _comes_near(_nodes.Hero, _nodes.Treasure.position))


## An open world. Each chunk has a wall across the companion's way.
func sample_16():
	var chunk = Node3D.new()
	World.slab(chunk, Vector3(32, 1, 32), Vector3.ZERO)
	World.slab(chunk, Vector3(1, 3, 8), Vector3(10, 3, 0))
	var world = _build("World")
	world.chunk_scene = _pack(chunk)
	var companion = _place("Companion", Vector3(-3, 0, 0))
	var mapper = _nodes.NavigationMapper3D
	add_child(world)
	for x in [20, 40, 60, 80, 100]:
		_nodes.Player.position.x = x
		if not check(await _comes_near(companion, Vector3(x, 0, 0), 2.1), "at %d m" % x):
			return
	check(await until(func(): return not mapper.is_known(Vector3.ZERO)), "the start is dropped")


## A server. The second monster belongs to another peer, as it would on a client.
func sample_17():
	var manager = NavigatorManager.get_singleton()
	var was_balancing = manager.dynamic_load_balancing
	var spare_level = _build("Level")
	var remote = _place("Monster", Vector3(-12, 0, 12))
	spare_level.remove_child(remote)
	spare_level.free()
	remote.set_multiplayer_authority(2)
	var level = _yard()
	level.add_child(remote)
	var monster = _place("Monster", Vector3(-6, 0, -4))
	var players = [marker(Vector3(4, 0, -4)), marker(Vector3(12, 0, 10))]
	for player in players:
		player.add_to_group("players")
	add_child(level)
	check(not manager.dynamic_load_balancing)
	for player in players:
		check(await _comes_near(monster, player.position), "it goes to the nearest player")
		player.free()
	check_eq(remote.position, Vector3(-12, 0, 12), "a client doesn't move its monster")
	manager.dynamic_load_balancing = was_balancing


## The page's level, on a floor with a wall at x = 0 that is open only beyond z = 5.
func _yard() -> Node3D:
	var level = _build("Level")
	World.slab(_nodes.Ground, Vector3(36, 1, 36), Vector3.ZERO)
	World.slab(_nodes.Ground, Vector3(0.4, 3, 23), Vector3(0, 3, -6.5))
	return level


## The page's level, with an upper floor that begins at z = `edge`.
func _two_storeys(edge: float) -> Node3D:
	var level = _build("Level")
	World.slab(_nodes.Ground, Vector3(20, 1, 20), Vector3.ZERO)
	World.slab(_nodes.Ground, Vector3(20, 4, 8), Vector3(0, 4, edge - 4))
	return level


## Adds the page's door in a wall, and a walker that wants to get from OUTSIDE to INSIDE.
func _walker_at_door() -> CharacterBody3D:
	var level = _build("Level")
	World.slab(_nodes.Ground, Vector3(20, 1, 20), Vector3.ZERO)
	for side in [-1, 1]:
		World.slab(_nodes.Ground, Vector3(9.2, 3, 0.4), Vector3(side * 5.4, 3, 0))
	World.slab(_nodes.Ground, Vector3(1.6, 0.6, 0.4), Vector3(0, 3, 0))
	add_child(level)
	var navigator = follower_at(OUTSIDE, _capsule())
	var body = navigator.get_parent()
	body.get_child(0).position = CAPSULE_CENTRE
	navigator.settings.agent_type = NavPathSettings.AGENT_WALKER
	navigator.target_position = INSIDE
	return body


func _check_shut_out(walker):
	var navigator = walker.get_node("Navigator3D")
	var side = signf(walker.position.z)
	check(await until(func(): return absf(walker.position.z) < 2), "it comes as near as it can")
	check(await until(navigator.is_navigation_finished))
	await physics_frames(60)
	check(signf(walker.position.z) == side and not navigator.is_target_reachable(), "it waits")


## A baked room with a pillar, whose exit is turned by so many quarters from straight ahead.
func _saved_room(quarters: int) -> PackedScene:
	var room = _build("Room")
	var middle = Vector3(0, 0, -4)
	World.slab(_nodes.Ground, Vector3(8, 0.4, 8), middle)
	World.slab(_nodes.Ground, Vector3(1.5, 3, 1.5), middle + Vector3.UP * 3)
	for side in [-1, 0, 1, 2]:
		var turn = Basis(Vector3.UP, side * PI / 2)
		var length = 3.3 if side in [quarters, 2] else 4.0
		for way in [-1, 1]:
			var at = Vector3(way * (4 - length / 2), 1.5, -3.9)
			World.box(_nodes.Ground, Vector3(length, 3, 0.2), middle + turn * at, turn)
		if side == quarters:
			_nodes.Exit.transform = Transform3D(turn, middle + turn * Vector3(0, 0, -4))
	add_child(room)
	await until(_nodes.NavigationMapper3D.is_baked)
	await frames(1)
	var path = "user://recipe_room_%d_%d.scn" % [OS.get_process_id(), quarters]
	ResourceSaver.save(_pack(room), path)
	var scene = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	DirAccess.remove_absolute(path)
	await physics_frames(2)
	return scene


## Frees `root`, and gives its scene.
func _pack(root: Node) -> PackedScene:
	for node in root.find_children("*", "", true, false):
		node.owner = root
	var scene = PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


func _place(node_name: String, at: Vector3) -> Node3D:
	_nodes[node_name].position = at
	return _nodes[node_name]


func _walk(player: CharacterBody3D, to: Vector3, speed: float):
	for _tick in ceili(player.position.distance_to(to) / speed * 60):
		await physics_frames(1)
		player.velocity = player.position.direction_to(to) * speed + Vector3.DOWN
		player.move_and_slide()


func _comes_near(body: Node3D, place: Vector3, distance := 1.1) -> bool:
	return await until(func(): return body.global_position.distance_to(place) < distance)


## Calls `watch` in each physics tick for as long as this scene lasts.
func _each_tick(watch: Callable):
	var tween = create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	tween.tween_method(watch.unbind(1), 0.0, 1.0, 1e6)


func _distance(a: Node3D, b: Node3D) -> float:
	return a.global_position.distance_to(b.global_position)


func _sees(a: CharacterBody3D, b: CharacterBody3D) -> bool:
	var ray = PhysicsRayQueryParameters3D.create(a.position + EYES, b.position + EYES)
	ray.exclude = [a.get_rid(), b.get_rid()]
	return get_world_3d().direct_space_state.intersect_ray(ray).is_empty()


func _is_in_wall(body: CharacterBody3D) -> bool:
	var query = PhysicsShapeQueryParameters3D.new()
	query.shape = World.sphere(0.38)
	query.transform.origin = body.position + CAPSULE_CENTRE
	query.exclude = [body.get_rid()]
	return not get_world_3d().direct_space_state.intersect_shape(query, 1).is_empty()
