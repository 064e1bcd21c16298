extends "res://test_case.gd"
## Gives bad values to every property and argument that ClassDB lists.

const Classes := preload("res://support/classes.gd")
const Stage := preload("res://support/stage.gd")
const NUMBERS := [NAN, INF, -INF, -1.0, 1e30, -1e30]
const INTEGERS := [-1, 99, 1 << 31, -(1 << 62), 1 << 62]

var _listener


func _ready():
	if ClassDB.class_exists("Logger"):
		_listener = load("res://support/listener.gd").new()
		OS.call("add_logger", _listener)


func _exit_tree():
	if _listener:
		OS.call("remove_logger", _listener)


func test_a_refused_property_is_named_once_and_keeps_its_value():
	await _for_each_member(Classes.properties, _try_property)


func test_a_bad_argument_gets_one_message_at_most_and_the_map_serves_on():
	await _for_each_member(Classes.methods, _try_method)


func _for_each_member(members, attempt):
	if not _listener:
		skip("this Godot has no Logger")
		return
	for title in Classes.names():
		for member in members.call(title):
			var stage = Stage.new()
			add_child(stage)
			await stage.build()
			await attempt.call(stage, stage.cast[title], member)
			stage.queue_free()
			await frames(1)
			_messages()


func _try_property(stage, object, property):
	if not ClassDB.class_get_property_setter(object.get_class(), property.name):
		return
	var good = object.get(property.name)
	for value in _bad(property):
		var title = "%s.%s = %s" % [object.get_class(), property.name, value]
		object.set(property.name, value)
		var messages = _messages()
		if "nan" in str(value):
			check_eq(messages.size(), 1, title)
		if messages:
			check(
				messages.size() == 1 and property.name in messages[0], "%s: %s" % [title, messages]
			)
			check_eq(object.get(property.name), good, title)
		else:
			await stage.act()
			_messages()
			await physics_frames(3)
			check_eq(_messages(), [], title + " goes on printing")
			object.set(property.name, good)


func _try_method(stage, object, method):
	for index in method.args.size():
		for value in _bad(method.args[index]):
			var arguments = method.args.map(_good.bind(stage))
			arguments[index] = value
			object.callv(method.name, arguments)
			var title = "%s.%s%s" % [object.get_class(), method.name, arguments]
			var messages = _messages()
			check(messages.size() <= 1, "%s: %s" % [title, messages])
			await physics_frames(1)
			_messages()
	check(stage.cast.NavigationMapper3D.is_baked())


func _bad(info):
	var makers = {
		TYPE_FLOAT: func(it): return it,
		TYPE_VECTOR2: func(it): return Vector2(1, it),
		TYPE_VECTOR3: func(it): return Vector3(1, it, 1),
		TYPE_RECT2: func(it): return Rect2(1, 1, it, 1),
		TYPE_AABB: func(it): return AABB(Vector3.ONE, Vector3(1, it, 1)),
		TYPE_TRANSFORM3D: func(it): return Transform3D(Basis.IDENTITY * it, Vector3.ONE),
	}
	if info.type in makers:
		return NUMBERS.map(makers[info.type])
	var ends = [-1, -(1 << 31), (1 << 31) - 1]
	var others = {
		TYPE_INT: INTEGERS,
		TYPE_VECTOR2I: ends.map(func(it): return Vector2i(it, it)),
		TYPE_VECTOR3I: ends.map(func(it): return Vector3i(it, it, it)),
		TYPE_OBJECT: [null],
	}
	return others.get(info.type, [])


func _good(info, stage):
	var values = {
		TYPE_FLOAT: 1.0,
		TYPE_VECTOR3: Stage.FROM,
		TYPE_VECTOR3I: Vector3i.ONE,
		TYPE_AABB: AABB(Vector3.ONE, Vector3.ONE),
		TYPE_OBJECT:
		stage.cast.get("NavigationMapper3D" if info.name == "mapper" else info["class_name"]),
	}
	return values.get(info.type, type_convert(null, info.type))


## What has been printed since the last call. A panic fails the test although it is declared here.
func _messages():
	var heard = _listener.heard
	_listener.heard = []
	for message in heard:
		(expect_warning if message[1] else expect_error).call(message[0].get_slice("\n", 0))
	return heard.map(func(message): return message[0])
