extends "res://cases/docs/page.gd"
## Builds a scene from the node tree that the recipes print above a script, so the two can't differ.

const CAPSULE_CENTRE := Vector3(0, 0.9, 0)

## The nodes of the last tree that was built, by name. Of two with one name, it has the first.
var _nodes := {}


func _capsule() -> CapsuleShape3D:
	var shape = CapsuleShape3D.new()
	shape.radius = 0.4
	shape.height = 1.8
	return shape


## Builds the last tree with this root that the page prints before the script. It is not added.
func _build(root_name: String) -> Node3D:
	seed(1)
	var path = ProjectSettings.globalize_path("res://").path_join("../../docs/recipes.md")
	var page = FileAccess.get_file_as_string(path)
	var tree = page.substr(page.rfind("```text\n%s (" % root_name, page.find(code)))
	var row = RegEx.create_from_string(r"^(?:([│ ]*[├└]── |)(\w+)(?: \((\w+)\))?)?[│ ]*(.*)")
	var note = RegEx.create_from_string(r"(?:\(.*?\)|\[.*?\]|[^,])+")
	var branch = []
	var notes = []
	_nodes = {}
	for line in tree.get_slice("```", 1).split("\n", false).slice(1):
		var found = row.search(line)
		var node_name = found.get_string(2)
		if node_name:
			var node = ClassDB.instantiate(
				found.get_string(3) if found.get_string(3) else node_name
			)
			node.name = node_name
			branch.resize(found.get_string(1).length() / 4)
			if branch:
				branch[-1].add_child(node)
			branch.append(node)
			_nodes.get_or_add(node_name, node)
		for it in note.search_all(found.get_string(4)):
			notes.append([branch[-1], it.get_string().strip_edges()])
	for it in notes:
		_apply(it[0], it[1])
	if _nodes.has("Player"):
		World.add_shape(_nodes.Player, _capsule(), CAPSULE_CENTRE)
	return branch[0]


## Does what one note beside a node tells the reader to do.
func _apply(node: Node, note: String):
	if note == "script":
		_install(node, {}, code)
	elif note == "capsule":
		node.shape = _capsule()
		node.position = CAPSULE_CENTRE
	elif note.begins_with("sphere of radius "):
		node.shape = World.sphere(note.trim_prefix("sphere of radius ").to_float())
	elif note.begins_with("box of "):
		node.shape = BoxShape3D.new()
		node.shape.size = str_to_var("Vector3" + note.trim_prefix("box of "))
	elif note.begins_with("multimesh = "):
		node.multimesh = MultiMesh.new()
		node.multimesh.mesh = CapsuleMesh.new()
	else:
		var key = note.get_slice(" = ", 0)
		var holder = node.get(key.get_slice(".", 0)) if "." in key else node
		_set_from_text(holder, key.split(".")[-1], note.get_slice(" = ", 1))


func _set_from_text(holder: Object, key: String, text: String):
	var matches = holder.get_property_list().filter(func(it): return it.name == key)
	if not check(matches, "the tree sets %s, which doesn't exist" % key):
		return
	var value
	if matches[0].hint == PROPERTY_HINT_ENUM:
		value = Array(matches[0].hint_string.split(",")).find_custom(
			func(label): return label.get_slice(":", 0) == text
		)
		check(value >= 0, "%s is not among %s" % [text, matches[0].hint_string])
	elif matches[0].type == TYPE_ARRAY:
		value = holder.get(key).duplicate()
		for node_name in text.lstrip("[").rstrip("]").split(", "):
			var node = _nodes[node_name]
			value.append(holder.get_path_to(node) if key == "patrol_points" else node)
	elif matches[0].type == TYPE_OBJECT:
		value = _nodes[text]
	elif matches[0].type == TYPE_STRING_NAME:
		value = text
	else:
		value = str_to_var("Vector3" + text if text.begins_with("(") else text)
	holder.set(key, value)
