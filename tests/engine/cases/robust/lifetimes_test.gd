extends "res://test_case.gd"
## Nodes, scenes and the game itself end at any moment, also inside any signal.

const World := preload("res://support/world.gd")
const Classes := preload("res://support/classes.gd")
const Stage := preload("res://support/stage.gd")
const VICTIMS := ["NavigationMapper3D", "NavHeightMapper3D", "Navigator3D", "NavFollower3D"]


func test_any_signals_handler_may_free_move_or_pause_anything():
	for title in Classes.names():
		for info in ClassDB.class_get_signal_list(title, true):
			for blow in _blows():
				var stage = await _stage()
				var emitter = stage.cast[title]
				var calls = []
				var handler = func(_a = null, _b = null):
					calls.append(true)
					blow.call(stage, emitter)
				emitter.connect(info.name, handler, CONNECT_ONE_SHOT)
				stage.stir(info.name)
				await _until(func(): return calls)
				check(calls, "%s.%s came" % [title, info.name])
				await _finish(stage)


func test_the_same_at_any_frame_of_a_bake_and_a_search():
	for frame in 5:
		for blow in _blows():
			var stage = await _stage()
			var answers = World.record(stage.cast.NavPathSolver.path_ready)
			stage.stir()
			await frames(frame)
			blow.call(stage, null)
			await _until(func(): return answers)
			await _finish(stage)
			check_eq(answers.size(), 1)


func test_the_scene_may_change_at_any_frame():
	var empty = _empty_scene()
	for frame in 5:
		var stage = await _stage()
		stage.reparent(get_tree().root)
		get_tree().current_scene = stage
		var answers = World.record(stage.cast.NavPathSolver.path_ready)
		stage.stir()
		await frames(frame)
		var gone = weakref(stage)
		get_tree().change_scene_to_packed(empty)
		await _until(func(): return answers and not gone.get_ref())
		await frames(2)
		check_eq(answers.size(), 1)
		get_tree().unload_current_scene()


func test_nothing_signals_between_a_change_of_scene_and_the_old_scenes_end():
	var empty = _empty_scene()
	for frame in 8:
		var stage = await _stage()
		stage.reparent(get_tree().root)
		get_tree().current_scene = stage
		var late = []
		for title in Classes.names().filter(func(it): return ClassDB.is_parent_class(it, "Node")):
			var node = stage.cast[title]
			for info in ClassDB.class_get_signal_list(title, true):
				var note = func(_a = null, _b = null):
					if not node.is_inside_tree():
						late.append("%s.%s" % [title, info.name])
				node.connect(info.name, note)
		var gone = weakref(stage)
		var note_answer = func(_result):
			if gone.get_ref() and not gone.get_ref().is_inside_tree():
				late.append("NavPathSolver.path_ready")
		stage.cast.NavPathSolver.path_ready.connect(note_answer)
		stage.stir()
		await frames(frame)
		# As for a key press, a whole frame begins before the old scene is freed.
		await physics_frames(1)
		get_tree().change_scene_to_packed(empty)
		await _until(func(): return not gone.get_ref())
		await frames(2)
		check_eq(late, [], "changed in frame %d" % frame)
		get_tree().unload_current_scene()


func test_an_answer_comes_when_the_one_before_it_has_freed_their_mapper():
	var mapper = await World.baked(self)
	var solvers = [NavPathSolver.new(), NavPathSolver.new()]
	solvers[0].path_ready.connect(func(_result): mapper.free())
	var answers = World.record(solvers[1].path_ready)
	for solver in solvers:
		solver.solve(mapper, Stage.FROM, Stage.TO)
		solver.cancel()
	await frames(3)
	check(not is_instance_valid(mapper))
	check_eq(answers.size(), 1)


func test_the_game_may_quit_at_any_frame_or_from_a_signal():
	for moment in ["0", "1", "3", "bake_progress", "path_ready"]:
		check_eq(_play("quitter", moment), [0, ["Quitting.", "Cancelled."]], moment)


func test_the_game_may_quit_while_a_task_is_in_a_query():
	for mode in ["long", "many", "many"]:
		check_eq(_play("task_quitter", mode), [0, ["Quitting."]], mode)


func test_unloading_leaves_no_monitor_and_no_closure():
	check_eq(_play("task_quitter", "unload"), [0, ["Left: [], 0", "Quitting."]])


func test_region_rebakes_are_answered_when_their_mapper_is_freed():
	for frame in 3:
		var mapper = await World.baked(self)
		var answers = World.record(mapper.region_rebaked)
		await frames(1)
		for _call in 2:
			mapper.rebake_region(AABB(Vector3.ZERO, Vector3.ONE))
			await frames(frame)
		mapper.queue_free()
		await frames(2)
		check_eq(answers.size(), 2)


func test_a_follower_waits_in_silence_while_its_level_has_a_scale_of_zero():
	await World.baked(self)
	var body = Node3D.new()
	[Navigator3D.new(), NavFollower3D.new()].map(body.add_child)
	add_child(body)
	body.get_child(0).target_position = Stage.TO
	await physics_frames(10)
	var before = transform
	transform = Transform3D(Basis.from_scale(Vector3.ZERO))
	await physics_frames(10)
	transform = before
	await _until(body.get_child(0).is_target_reached)
	check_near(body.position, Stage.TO, 1.1)


func test_two_worlds_do_not_see_each_others_maps_obstacles_or_links():
	var levels = [Node3D.new(), Node3D.new(), Node3D.new()]
	for level in levels:
		var viewport = SubViewport.new()
		viewport.own_world_3d = true
		viewport.add_child(level)
		add_child(viewport)
	World.walled_yard(levels[0])
	var mappers = [await World.baked(levels[0]), await World.baked(levels[1])]
	var obstacle = NavObstacle3D.new()
	obstacle.size = Vector3.ONE * 2
	obstacle.position = Vector3(3, 1.5, 0)
	levels[0].add_child(obstacle)
	var link = NavLink3D.new()
	link.end_position = Vector3.ONE
	levels[1].add_child(link)
	await physics_frames(3)
	var navigators = levels.map(func(level): return World.agent(level, Stage.FROM))
	for navigator in navigators:
		navigator.target_position = Stage.TO
	await _until(func(): return navigators.all(func(it): return it.get_result()))
	check(navigators[0].get_result().length > 15, "round the wall")
	check_near(navigators[1].get_result().length, 12, 0.01)
	check_eq(navigators[2].get_result().code, NavPathResult.NO_MAP)
	check_eq(mappers.map(func(mapper): return mapper.get_links().size()), [0, 1])
	navigators[0].get_parent().reparent(levels[1])
	navigators[0].repath()
	check_near((await navigators[0].path_ready).length, 12, 0.01, "in its new world")


## Each takes the stage, and the object that is emitting a signal.
func _blows():
	var blows = [
		func(stage, emitter): _free(stage, emitter),
		func(stage, _emitter): _put_back(stage),
		func(stage, _emitter): stage.cast.NavigationMapper3D.data = NavigationMapData.new(),
		func(_stage, _emitter): get_tree().paused = true,
	]
	for title in VICTIMS:
		blows.append(func(stage, emitter): _free(stage.cast[title], emitter))
		blows.append(func(stage, _emitter): _put_back(stage.cast[title]))
	return blows


## Godot refuses to free an object at once while that is emitting.
func _free(node, emitter):
	if emitter is Node and (node == emitter or node.is_ancestor_of(emitter)):
		node.get_parent().remove_child(node)
		node.queue_free()
	else:
		node.free()


func _put_back(node):
	var parent = node.get_parent()
	parent.remove_child(node)
	parent.add_child(node)


func _empty_scene():
	var empty = PackedScene.new()
	var node = Node.new()
	empty.pack(node)
	node.free()
	return empty


func _stage():
	var stage = Stage.new()
	add_child(stage)
	await stage.build()
	await frames(1)
	return stage


func _until(is_done):
	var deadline = Time.get_ticks_msec() + 20000
	while not is_done.call() and Time.get_ticks_msec() < deadline:
		await physics_frames(1)


func _finish(stage):
	await physics_frames(3)
	get_tree().paused = false
	if is_instance_valid(stage):
		stage.free()


## Runs a script of `support` as a game of its own, and gives its exit code and what it printed.
func _play(script, argument):
	var output = []
	var arguments = ["--path", ProjectSettings.globalize_path("res://"), "--headless"]
	arguments += ["--no-header", "--script", "res://support/%s.gd" % script, "--", argument]
	var code = OS.execute(OS.get_executable_path(), arguments, output, true)
	# A busy machine has Jolt warn of its backlog.
	var lines = Array("".join(output).split("\n", false))
	return [code, lines.filter(func(it): return not "Jolt" in it)]
