extends "res://support/listening_case.gd"
## Gives bad values to every property and argument that ClassDB lists.

const NUMBERS := [NAN, INF, -INF, -1.0, 1e30, -1e30]
const INTEGERS := [-1, 99, 1 << 31, -(1 << 62), 1 << 62]
## These mean "closed" or "no limit".
const GOOD_INFINITIES := [
	"NavArea3D.travel_cost = inf",
	"NavPlaceQuery.max_distance = inf",
	"NavPlaceQuery.min_height = -inf",
	"NavPlaceQuery.max_height = inf",
	"NavPlaceQuery.max_travel = inf",
]


func test_a_refused_property_is_named_once_and_keeps_its_value():
	await for_each_member(Classes.settable, _try_property)


func test_a_bad_argument_gets_one_message_at_most_and_the_map_serves_on():
	await for_each_member(Classes.methods, _try_method)


func test_a_node_outside_the_tree_answers_every_call_with_one_message_at_most():
	await for_each_member(Classes.methods, _try_outside)


func test_a_node_that_is_freed_after_it_was_given_is_forgotten():
	var holds_node = func(it): return ClassDB.is_parent_class(_class_of(it), "Node")
	var members = func(title): return Classes.settable(title).filter(holds_node)
	await for_each_member(members, _try_freeing)


func test_a_mistake_that_is_made_in_every_frame_is_named_once():
	if not can_listen():
		return
	var navigator = Navigator3D.new()
	add_child(navigator)
	for beat in [get_tree().physics_frame, get_tree().process_frame]:
		await beat
		for tick in 20:
			navigator.target_position = Vector3(NAN, tick - 9.5, 0)
			navigator.radius = -1 - tick
			navigator.height = -1
			await beat
		var printed = "".join(messages())
		var names = ["target_position", "height", "radius"]
		check_eq(names.map(func(it): return printed.count(it)), [1, 1, 3])
		await physics_frames(3)


func _try_property(stage, object, property):
	var good = object.get(property.name)
	for value in _bad(property, stage):
		var title = "%s.%s = %s" % [object.get_class(), property.name, value]
		object.set(property.name, value)
		var printed = messages()
		var is_beyond_enum = property.hint == PROPERTY_HINT_ENUM
		if is_beyond_enum or "nan" in str(value) or "inf" in str(value):
			check_eq(printed.size(), 0 if title in GOOD_INFINITIES else 1, title)
		if printed:
			check(printed.size() == 1 and property.name in printed[0], "%s: %s" % [title, printed])
			check_eq(object.get(property.name), good, title)
		else:
			await stage.act()
			messages()
			await physics_frames(3)
			check_eq(messages(), [], title + " goes on printing")
			object.set(property.name, good)


func _try_method(stage, object, method):
	for index in method.args.size():
		for value in _bad(method.args[index], stage):
			var arguments = stage.arguments_for(method)
			arguments[index] = value
			await _call(object, method, arguments)
	check(stage.cast.NavigationMapper3D.is_baked())


func _try_outside(stage, object, method):
	if object is Node:
		var parent = object.get_parent()
		parent.remove_child(object)
		await _call(object, method, stage.arguments_for(method))
		parent.add_child(object)
		await stage.act()
		check(stage.cast.NavigationMapper3D.is_baked())


func _try_freeing(stage, object, property):
	var node = ClassDB.instantiate(_class_of(property))
	stage.add_child(node)
	object.set(property.name, node)
	await stage.act()
	messages()
	node.free()
	await stage.act()
	check_eq([object.get(property.name), messages()], [null, []], property.name)


func _call(object, method, arguments):
	object.callv(method.name, arguments)
	# A call with a freed object fails in the binding, and callv() then says so again.
	var printed = messages().filter(func(text): return not "'callv'" in text)
	var is_the_engines = func(text): return "Condition" in text
	check(
		printed.size() <= 1 and not printed.any(is_the_engines),
		"%s.%s%s: %s" % [object.get_class(), method.name, arguments, printed]
	)
	await physics_frames(1)
	messages()


func _class_of(info):
	var is_node = info.get("hint") == PROPERTY_HINT_NODE_TYPE
	return info.hint_string.get_slice(",", 0) if is_node else info["class_name"]


## A freed object, and one that is new, and so empty or outside the tree.
func _bad_objects(info, stage):
	var freed = Node3D.new()
	var objects = [null, freed, ClassDB.instantiate(_class_of(info))]
	freed.free()
	if objects[-1] is Node:
		stage.tree_exited.connect(objects[-1].queue_free)
	return objects


func _bad(info, stage):
	if info.type == TYPE_OBJECT:
		return _bad_objects(info, stage)
	var makers = {
		TYPE_FLOAT: func(it): return it,
		TYPE_VECTOR2: func(it): return Vector2(1, it),
		TYPE_VECTOR3: func(it): return Vector3(1, it, 1),
		TYPE_RECT2: func(it): return Rect2(1, 1, it, 1),
		TYPE_AABB: func(it): return AABB(Vector3.ONE, Vector3(1, it, 1)),
		TYPE_PACKED_VECTOR3_ARRAY:
		func(it): return PackedVector3Array([Vector3.ZERO, Vector3.UP, Vector3(it, 1, it)]),
		TYPE_TRANSFORM3D: func(it): return Transform3D(Basis.IDENTITY * it, Vector3.ONE),
	}
	if info.type in makers:
		return NUMBERS.map(makers[info.type])
	var ends = [-1, -(1 << 31), (1 << 31) - 1]
	var others = {
		TYPE_INT: INTEGERS,
		TYPE_VECTOR2I: ends.map(func(it): return Vector2i(it, it)),
		TYPE_VECTOR3I: ends.map(func(it): return Vector3i(it, it, it)),
		TYPE_PACKED_INT32_ARRAY: ends.map(func(it): return PackedInt32Array([it, it, it])),
	}
	return others.get(info.type, [])
