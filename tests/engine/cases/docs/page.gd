extends "res://test_case.gd"
## The base of the scenes in which one page's samples run. Each sample gets a fresh instance.

const World := preload("res://support/world.gd")
## In the yard, on either side of its wall.
const FROM := Vector3(-6, 2, -4)
const TO := Vector3(6, 2, -4)
## Only stops a sample that hangs. It is real time, as simulated time races ahead of a bake.
const PATIENCE_MSEC := 20000

var title := ""
var code := ""
var has_run := false


## Runs a sample of statements to its end, as a method of `node` that can see `names`. Returns the
## variables that it declared.
func run(names := {}, node: Node = null) -> Dictionary:
	if node == null:
		node = Node3D.new()
		add_child(node)
	var outcome = {}
	var declared = RegEx.create_from_string(r"(?m)^var (\w+)").search_all(code)
	var entries = declared.map(func(found): return "{0} = {0}".format([found.get_string(1)]))
	var ending = "_outcome.variables = {%s}\n" % ", ".join(entries)
	if _install(node, names, "func _sample(_outcome):\n" + (code + ending).indent("\t")):
		node._sample(outcome)
		await until(func(): return outcome.has("variables"))
	if not outcome.has("variables"):
		check(false, "it did not run to its end")
	return outcome.get("variables", {})


## Makes a sample of whole functions the script of `node`, which can see `names`, and adds the node.
func attach(node: Node, names := {}):
	_install(node, names, code)
	add_child(node)


## Waits until `condition` holds, and returns whether it came to.
func until(condition: Callable) -> bool:
	var began = Time.get_ticks_msec()
	while not condition.call() and Time.get_ticks_msec() - began < PATIENCE_MSEC:
		await physics_frames(1)
	return condition.call()


## A baked floor, with a wall between FROM and TO that is open beyond z = 5.
func yard() -> NavigationMapper3D:
	World.walled_yard(self)
	return await World.baked(self)


## A character round its shape's centre, with a child "Navigator3D". It is not in the tree.
func character(at: Vector3, shape: Shape3D = World.sphere(0.5)) -> CharacterBody3D:
	var body = CharacterBody3D.new()
	body.position = at
	World.add_shape(body, shape)
	var navigator = Navigator3D.new()
	navigator.name = "Navigator3D"
	body.add_child(navigator)
	return body


## A character with a navigator and a follower, in the tree. Returns its navigator.
func follower_at(at: Vector3, shape: Shape3D = World.sphere(0.5)) -> Navigator3D:
	var body = character(at, shape)
	var follower = NavFollower3D.new()
	follower.name = "NavFollower3D"
	body.add_child(follower)
	add_child(body)
	return body.get_node("Navigator3D")


func marker(at: Vector3) -> Node3D:
	var node = Node3D.new()
	node.position = at
	add_child(node)
	return node


## Checks that the character's navigator reaches its target, and that the body is then by `place`.
func check_arrival(body: Node3D, place: Vector3):
	check(await until(body.get_node("Navigator3D").is_target_reached), "the target is reached")
	check_near(body.position, place, 1.5)


## Checks that a result leads from one side of the yard's wall to the other, round its end.
func check_detour(result: NavPathResult, from := FROM, to := TO):
	check_eq(result.code, NavPathResult.FOUND, result.description)
	check_near(result.path[0], from, 0.06)
	check_near(result.path[-1], to, 0.06)
	check(Array(result.path).any(func(point): return point.z > 5), "it goes round the wall")


## A whole script declares its own names. Any other gets them with their types, as `:=` needs.
func _install(node: Node, names: Dictionary, source: String) -> bool:
	var script = GDScript.new()
	if RegEx.create_from_string(r"(?m)^extends ").search(source) == null:
		var head = "extends %s\n" % node.get_class()
		for key in names:
			head += "var %s%s\n" % [key, _annotation(names[key])]
		source = head + source
	script.source_code = source
	if script.reload() != OK:
		return check(false, "it does not compile")
	node.set_script(script)
	for key in names:
		node.set(key, names[key])
	has_run = true
	return true


func _annotation(value) -> String:
	if value is Object:
		return "" if value.get_script() else ": " + value.get_class()
	return ": " + type_string(typeof(value))


func _record(passed: bool, problem: String, message: String) -> bool:
	return super(passed, problem, title + (": " + message if message else ""))


func _caller() -> String:
	for frame in get_stack():
		if frame.source.contains("/pages/"):
			return "%s:%d: " % [frame.source.replace("res://", "tests/engine/"), frame.line]
	return ""
