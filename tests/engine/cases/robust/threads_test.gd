extends "res://support/listening_case.gd"
## Calls from the WorkerThreadPool.

const World := preload("res://support/world.gd")
const QUERIES := [
	"find_path",
	"is_reachable",
	"has_line_of_sight",
	"get_closest_point",
	"get_random_reachable_point",
	"find_path_to_nearest",
	"get_path_costs",
	"find_places",
	"is_visible",
	"cast",
	"get_closest_surface",
	"world_to_voxel",
	"voxel_to_world",
	"get_voxel_info",
	"get_blocking",
	"set_blocking",
	"set_blocking_in_box",
	"clear_edits",
	"world_to_cell",
	"cell_to_world",
	"get_cell_height",
	"get_cell_cost",
	"is_cell_walkable",
	"get_bounds",
	"is_baked",
]


func test_tasks_get_the_main_threads_answers_in_a_moved_level():
	position = Vector3(100, 0, 0)
	World.walled_yard(self)
	var mapper = await World.baked(self)
	var from = Vector3(94, 2, 0)
	var to = Vector3(106, 2, 0)
	var ask = func():
		return [
			mapper.find_path(from, to).path,
			mapper.find_path(from, Vector3(500, 2, 0)).path,
			mapper.is_reachable(from, to),
			mapper.has_line_of_sight(from, to),
			mapper.get_closest_point(from.lerp(to, 0.5)),
			mapper.get_random_reachable_point(from, 2).distance_to(from) <= 2,
			mapper.voxel_to_world(mapper.world_to_voxel(to)),
		]
	var expected = ask.call()
	var clamps = World.record(mapper.boundary_violated)
	var answers = range(400).map(func(_index): return [])
	var task = WorkerThreadPool.add_group_task(
		func(index): answers[index].append_array(ask.call()), answers.size()
	)
	while not WorkerThreadPool.is_group_task_completed(task):
		await frames(1)
	WorkerThreadPool.wait_for_group_task_completion(task)
	await frames(2)
	check_eq(answers.count(expected), answers.size())
	check_eq(clamps.size(), answers.size())


func test_every_method_works_in_a_task_or_is_refused_by_name():
	await for_each_member(Classes.methods, _try_method)


func test_every_property_works_in_a_task_or_is_refused_by_name():
	await for_each_member(Classes.properties, _try_property)


func test_tasks_may_mix_all_queries_while_the_main_thread_reads_and_changes_things():
	var stage = Stage.new()
	add_child(stage)
	await stage.build()
	var calls = []
	for title in ["NavigationMapper3D", "NavHeightMapper3D"]:
		for method in Classes.methods(title).filter(func(it): return it.name in QUERIES):
			if not method.name.begins_with("set_"):
				calls.append(
					Callable(stage.cast[title], method.name).bindv(stage.arguments_for(method))
				)
	var work = func(_index):
		for _round in 300:
			calls.map(func(query): query.call())
	var task = WorkerThreadPool.add_group_task(work, 3, 3, true)
	var mapper = stage.cast.NavigationMapper3D
	while not WorkerThreadPool.is_group_task_completed(task):
		for _change in 50:
			check(mapper.is_baked())
			mapper.data.step_height = mapper.data.step_height
			stage.cast.NavPathSettings.priority += 1
		await frames(1)
	WorkerThreadPool.wait_for_group_task_completion(task)
	check(calls.size() > 15)


func test_a_task_may_ask_in_the_frame_in_which_a_mapper_enters_the_tree():
	World.walled_yard(self)
	var data = (await World.baked(self)).data
	var level = Node3D.new()
	level.position = Vector3(100, 0, 0)
	add_child(level)
	var mappers = [World.mapper(level), Stage.Land.mapper(level)]
	mappers[0].data = data
	var ask = func(): return mappers.map(func(mapper): return mapper.get_bounds())
	check_eq(_in_task(ask), ask.call())


func test_a_task_may_build_an_agent_that_is_not_in_the_tree_yet():
	await World.baked(self)
	var body = Node3D.new()
	var build = func():
		var navigator = Navigator3D.new()
		navigator.avoidance_enabled = true
		navigator.target_position = Vector3(3, 0, 0)
		[navigator, NavFollower3D.new()].map(body.add_child)
	_in_task(build)
	add_child(body)
	await body.get_child(0).target_reached
	check_near(body.position, Vector3(3, 0, 0), 1.0)


func _try_method(stage, object, method):
	var arguments = stage.arguments_for(method)
	var answer = _in_task(func(): return object.callv(method.name, arguments))
	var is_refused = _judge(object, method.name)
	if method.name in QUERIES:
		check(not is_refused, method.name)
		var expected = object.callv(method.name, arguments)
		if answer is NavPathResult:
			check_eq(answer.path, expected.path)
		elif method.name != "get_random_reachable_point":
			check_eq(answer, expected, method.name)
	await stage.act()


func _try_property(stage, object, property):
	var before = _in_task(func(): return object.get(property.name))
	if property in Classes.settable(object.get_class()):
		var other = before
		match property.type:
			TYPE_BOOL:
				other = not before
			TYPE_FLOAT, TYPE_VECTOR2, TYPE_VECTOR3:
				other = before * 0.5
			TYPE_OBJECT:
				other = null
		_in_task(func(): object.set(property.name, other))
	if _judge(object, property.name) and property.type != TYPE_OBJECT:
		check(object.get(property.name) == before or object is NavigatorManager, property.name)
	await stage.act()
	if object is NavigatorManager and property in Classes.settable("NavigatorManager"):
		object.set(property.name, before)


func _in_task(work):
	var answers = []
	var task = WorkerThreadPool.add_task(func(): answers.append(work.call()))
	WorkerThreadPool.wait_for_task_completion(task)
	return answers[0]


## Whether it was refused.
func _judge(object, member):
	var printed = messages()
	var is_clear = printed.size() == 1 and member in printed[0] and "main thread" in printed[0]
	check(printed.is_empty() or is_clear, "%s.%s: %s" % [object.get_class(), member, printed])
	return is_clear
