extends "res://test_case.gd"
## Queries from the WorkerThreadPool.

const World := preload("res://support/world.gd")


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
