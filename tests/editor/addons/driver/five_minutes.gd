@tool
extends RefCounted
## The README's steps: a walker chases a player through a house, with no script.
## Then what the editor shows there.

const Game := preload("game.gd")
const House := preload("house.gd")
const PATH := "res://five_minutes.tscn"


func run(hands):
	await hands.open_new_scene(PATH)
	House.build(hands)
	var player = House.person(hands, "Player", House.GALLERY, Color(0.2, 0.5, 1))
	var enemy = House.person(hands, "Enemy", House.HALL, Color(0.9, 0.25, 0.2))
	await hands.look(Vector3(0.3, 11.5, 2.6), Vector3(0.3, 0, -0.2))

	var mapper = hands.add("NavigationMapper3D", "NavigationMapper3D")
	await hands.bake(mapper)
	await hands.select(enemy)
	await hands.press("VoxNavToolbar", "Make Walker")
	var navigator = enemy.get_node("Navigator3D")
	await hands.edit("Target Node", player)
	await hands.says("The path is")
	await hands.picture("walker")
	EditorInterface.save_scene()
	Game.play(hands, PATH, "Enemy", "Player", [House.HALL, Vector3(-5, 0, 3)])
	Game.watch(hands, PATH)

	await _inspector(hands, navigator)
	await _several_followers(hands, navigator)
	await _islands(hands, mapper, navigator)
	await _test_path(hands, mapper)
	await _making(hands, enemy)
	await _crowd(hands)


func _inspector(hands, navigator):
	var top = ["Agent Type", "Radius", "Height", "Speed", "Target Node"]
	hands.check(
		hands.rows().slice(0, 5) == top, "the main settings come first: %s" % [hands.rows()]
	)
	await hands.says("a walker of radius 0.35 m and height 1.80 m")
	var follower = navigator.get_node("../NavFollower3D")
	await hands.edit("Speed", 3.0)
	hands.check(follower.speed == 3, "Speed is the follower's")
	await hands.edit("Agent Type", NavPathSettings.AGENT_FLYER)
	await hands.until(func(): return "Height" not in hands.rows(), "a flyer has no height")
	hands.check(
		navigator.get_parent().motion_mode == CharacterBody3D.MOTION_MODE_FLOATING, "it floats"
	)
	hands.history.undo()
	hands.history.undo()
	hands.check(follower.speed == 5, "undo brings the speed back")
	await hands.until(func(): return "Height" in hands.rows(), "undo makes it a walker again")
	await hands.select(follower)
	hands.check(
		"Speed" in hands.rows() and "Bank Angle" not in hands.rows(), "a walker doesn't bank"
	)


func _several_followers(hands, navigator):
	var body = navigator.get_parent()
	var others = [NavFollower3D.new(), NavFollower3D.new(), Navigator3D.new()]
	others[0].enabled = false
	others[1].navigator = others[2]
	others.map(body.add_child)
	body.move_child(others[0], 0)
	body.move_child(others[1], 0)
	await hands.select(navigator)
	await hands.edit("Speed", 2.0)
	var speeds = [others[0].speed, others[1].speed, body.get_node("NavFollower3D").speed]
	hands.check(speeds == [5.0, 5.0, 2.0], "Speed is that of its own follower: %s" % [speeds])
	hands.history.undo()
	for node in others:
		node.free()


func _islands(hands, mapper, navigator):
	await hands.select(mapper)
	await hands.says("Drawn for Enemy, a walker")
	await hands.paints(Vector3(-5.5, 0, 2), "green")
	await hands.paints(Vector3(6, 1.2, 2.2), "green")
	await hands.paints(House.CLOSET, "blue")
	await hands.paints(Vector3(4.75, 0.1, -1.5), "red", 0.25)
	navigator.radius = 0.15
	await hands.select(navigator)
	await hands.paints(House.CLOSET, "green")
	navigator.radius = 0
	await hands.select(mapper)
	await hands.edit("Preview Agent", NavigationMapper3D.PREVIEW_FLYER)
	await hands.edit("Preview Radius", 0.3)
	await hands.says("Drawn for a flyer of radius 0.30 m")
	await hands.picture("flyer")
	hands.history.undo()
	hands.history.undo()
	var gate = {position = Vector3(-1, 1, 1.5), size = Vector3(0.5, 2, 2), navigation_layers = 2}
	hands.add("NavArea3D", "Gate", gate)
	await hands.paints(Vector3(-5.5, 0, 2), "blue")
	hands.history.undo()


func _test_path(hands, mapper):
	await hands.select(mapper)
	await hands.press("VoxNavToolbar", "Test Path")
	hands.check(mapper.test_path_start != mapper.test_path_end, "the ends are placed apart")
	await hands.wait(1.0)
	await hands.drag(mapper.test_path_start, Vector3(-4, 1.2, -4.9))
	var start = mapper.test_path_start
	hands.check(
		start.distance_to(Vector3(-4, 0, -4.45)) < 0.1, "off a wall, to its foot: %s" % start
	)
	await hands.drag(mapper.test_path_start, Vector3(-5.5, 0, 2))
	await hands.drag(mapper.test_path_end, Vector3(6, 1.2, 2.2))
	var end = mapper.test_path_end
	hands.check(end.distance_to(Vector3(6, 1.2, 2.2)) < 0.1, "an end lands on the floor: %s" % end)
	await hands.says("The path is 1")
	await hands.drag(end, House.CLOSET)
	await hands.says("about 0.50 m wide, and the agent needs 0.77 m")
	await hands.picture("test_path")
	start = mapper.test_path_start
	mapper.test_path_start = Vector3(-5, 12.3456, 0)
	await hands.says("of the start [-5.00, 12.35, 0.00]")
	mapper.test_path_start = start
	hands.history.undo()
	hands.check(mapper.test_path_end == end, "undo moves the end back")
	await hands.press("VoxNavToolbar", "Test Path")


func _making(hands, enemy):
	await hands.select(enemy)
	await hands.press("VoxNavToolbar", "Make Flyer")
	var settings = enemy.get_node("Navigator3D").settings
	hands.check(settings.agent_type == NavPathSettings.AGENT_FLYER, "an agent changes its kind")
	hands.check(enemy.get_child_count() == 4, "it gets no second navigator")
	var drone = hands.add("RigidBody3D", "Drone", {position = Vector3(-3, 1.5, 3)})
	await hands.select(drone)
	await hands.press("VoxNavToolbar", "Make Flyer")
	var names = func(): return drone.get_children().map(func(child): return str(child.name))
	var parts = ["CollisionShape3D", "Navigator3D", "NavFollower3D"]
	hands.check(names.call() == parts, "a bare body gets all that it needs: %s" % [names.call()])
	hands.history.undo()
	hands.check(names.call() == [], "undo takes them away")
	hands.history.redo()
	hands.check(names.call() == parts, "redo brings them back")
	await hands.select(drone.get_node("Navigator3D"))
	await hands.edit("Target Node", hands.root.get_node("Player"))
	EditorInterface.save_scene()
	Game.play(hands, PATH, "Drone", "Player", [])


func _crowd(hands):
	var crowd = hands.add("NavCrowd3D", "Crowd")
	await hands.select(crowd)
	await hands.edit("Agent Type", NavPathSettings.AGENT_WALKER)
	await hands.edit("Height", 1.2)
	hands.check(is_equal_approx(crowd.settings.agent_height, 1.2), "Height is the settings'")
	var top = ["Agent Type", "Radius", "Height", "Speed"]
	hands.check(hands.rows().slice(0, 4) == top, "a crowd's come first too: %s" % [hands.rows()])
	EditorInterface.inspect_object(crowd.settings)
	await hands.until(func(): return "Max Jump Height" in hands.rows(), "a walker's settings show")
	hands.check("Min Turn Radius" not in hands.rows(), "a flyer's settings are hidden")
	EditorInterface.save_scene()
