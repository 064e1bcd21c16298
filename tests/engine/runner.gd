extends SceneTree
## Finds the test cases and runs their tests one after another.
##
## Takes two user arguments: text that a test's name must contain, and how many matching
## tests to pass over, with which a run resumes after a crash or a hang.

const Report := preload("res://report.gd")
const TestCase := preload("res://test_case.gd")
const CASES := "res://cases"


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	var filter := arguments[0].trim_prefix("--filter=")
	var first := arguments[1].trim_prefix("--first=").to_int()
	await _check_physics_engine()
	var tests := []
	for path in _case_paths(CASES):
		tests.append_array(_tests_in(path, filter))
	for test in tests.slice(first):
		await _run(test)
	Report.event("done")
	quit()


## Godot falls back to another engine in silence if the one asked for isn't built in.
func _check_physics_engine() -> void:
	await physics_frame
	var state := root.world_3d.direct_space_state.get_class()
	if state.begins_with("Jolt") != OS.has_feature("jolt"):
		push_error("The wrong physics engine is running (%s). Use a Godot that has both." % state)


func _case_paths(folder: String) -> Array:
	var paths := []
	for file in DirAccess.get_files_at(folder):
		if file.ends_with("_test.gd"):
			paths.append(folder.path_join(file))
	for child in DirAccess.get_directories_at(folder):
		paths.append_array(_case_paths(folder.path_join(child)))
	return paths


func _tests_in(path: String, filter: String) -> Array:
	var script: GDScript = load(path)
	if script == null or not script.can_instantiate():
		push_error("%s does not compile." % path)
		return []
	if OS.has_feature("physics_thread") and "NO_PHYSICS_THREAD" in script.get_script_constant_map():
		return []
	var tests := {}
	for method in script.get_script_method_list():
		if method.name.begins_with("test_"):
			var title := "%s::%s" % [path.trim_prefix(CASES + "/").get_basename(), method.name]
			tests[title] = {"title": title, "case": script, "method": method.name}
	if tests.is_empty():
		push_error("%s has no method whose name begins with test_." % path)
	return tests.values().filter(func(test): return filter.is_empty() or filter in test.title)


func _run(test: Dictionary) -> void:
	await process_frame
	Report.event("begin", test.title)
	var instance = test.case.new()
	if instance is TestCase:
		root.add_child(instance)
		await instance.call(test.method)
		Report.event("checks", str(instance.checks_made))
		# The test may have ended inside a signal of one of its children.
		instance.queue_free()
	else:
		Report.event("fail", 'the case must begin with: extends "res://test_case.gd"')
	paused = false
	# Errors that freeing causes belong to this test, and the next starts in an empty world.
	await process_frame
	await physics_frame
	await process_frame
	Report.event("end")
