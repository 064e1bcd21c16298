extends Node3D
## The base of every `cases/**/*_test.gd`. Each `test_*` method runs on a fresh instance
## in the tree, may await, and must make at least one check.
##
## It runs under both physics engines, and again with each on its own thread unless it
## declares a constant `NO_PHYSICS_THREAD`, whose value says why not.

const Report := preload("res://report.gd")

## Checks and expectations made so far.
var checks_made := 0


## Fails the test unless `condition` holds. The test goes on, so this returns `condition`.
func check(condition, message := "") -> bool:
	return _record(true if condition else false, "the condition is false", message)


## Fails the test unless the two are equal. Values of unrelated types are unequal.
func check_eq(actual, expected, message := "") -> bool:
	if _comparable(actual, expected) and actual == expected:
		return _record(true, "", message)
	return _record(false, "got %s, expected %s" % [_show(actual), _show(expected)], message)


## Fails the test unless two numbers, or two Vector3s, are at most `tolerance` apart.
func check_near(actual, expected, tolerance: float, message := "") -> bool:
	var distance := NAN
	if actual is Vector3 and expected is Vector3:
		distance = actual.distance_to(expected)
	elif _is_number(actual) and _is_number(expected):
		distance = absf(actual - expected)
	if distance <= tolerance:
		return _record(true, "", message)
	var values := [_show(actual), _show(expected), tolerance]
	return _record(false, "got %s, expected %s within %s" % values, message)


## Declares that this test prints one `ERROR:` line that contains `substring`.
func expect_error(substring: String) -> void:
	checks_made += 1
	Report.event("expect-error", substring)


## Declares that this test prints one `WARNING:` line that contains `substring`.
func expect_warning(substring: String) -> void:
	checks_made += 1
	Report.event("expect-warning", substring)


## Counts the test as skipped and prints why. Return from the test afterwards.
func skip(reason: String) -> void:
	Report.event("skip", reason)


## The absolute path of optional test data, or "" if it is missing. The data lies in
## `$VOXNAV_SHARED`, else in `shared` beside the repository.
func shared_path(relative: String) -> String:
	var folder := OS.get_environment("VOXNAV_SHARED")
	if folder.is_empty():
		folder = ProjectSettings.globalize_path("res://").path_join("../../../shared")
	var path := folder.path_join(relative).simplify_path()
	return path if FileAccess.file_exists(path) or DirAccess.dir_exists_absolute(path) else ""


func is_jolt() -> bool:
	return OS.has_feature("jolt")


func frames(count: int) -> void:
	for _i in count:
		await get_tree().process_frame


func physics_frames(count: int) -> void:
	for _i in count:
		await get_tree().physics_frame


func _record(passed: bool, problem: String, message: String) -> bool:
	checks_made += 1
	if not passed:
		Report.event("fail", _caller() + (message + ": " if message else "") + problem)
	return passed


## Where the failing check stands, on engines that keep a call stack without a debugger.
func _caller() -> String:
	for frame in get_stack():
		if frame.source != "res://test_case.gd":
			return "%s:%d: " % [frame.source.replace("res://", "tests/engine/"), frame.line]
	return ""


func _comparable(a, b) -> bool:
	if _is_number(a) and _is_number(b):
		return true
	if (a is String or a is StringName) and (b is String or b is StringName):
		return true
	var nullable := [TYPE_NIL, TYPE_OBJECT]
	return typeof(a) == typeof(b) or (typeof(a) in nullable and typeof(b) in nullable)


func _is_number(value) -> bool:
	return value is int or value is float


func _show(value) -> String:
	return "%s (%s)" % [str(value), type_string(typeof(value))]
