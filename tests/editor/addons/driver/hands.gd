@tool
extends Node
## What the steps do to the editor.

const PATIENCE_MSEC := 60000

var failures := 0
var root: Node:
	get:
		return EditorInterface.get_edited_scene_root()
var history: UndoRedo:
	get:
		var manager = EditorInterface.get_editor_undo_redo()
		return manager.get_history_undo_redo(manager.get_object_history_id(root))


func check(condition, claim):
	if not condition:
		failures += 1
		push_error("It is not so that %s." % claim)


## Not by a timer: saving a scene runs the main loop, which a timer's handler must not.
func wait(seconds):
	var deadline = Time.get_ticks_msec() + seconds * 1000
	while Time.get_ticks_msec() < deadline:
		await get_tree().process_frame


func until(condition, claim):
	var deadline = Time.get_ticks_msec() + PATIENCE_MSEC / (1 + 9 * failures)
	while not condition.call() and Time.get_ticks_msec() < deadline:
		await wait(0.05)
	check(condition.call(), claim)


func open_new_scene(path):
	var level = Node3D.new()
	level.name = "Level"
	var scene = PackedScene.new()
	scene.pack(level)
	level.free()
	ResourceSaver.save(scene, path)
	EditorInterface.get_resource_filesystem().update_file(path)
	EditorInterface.open_scene_from_path(path)
	EditorInterface.set_main_screen_editor("3D")
	await until(func(): return root and root.scene_file_path == path, "the scene opens")


## Adds a node as a step of the history.
func add(type, title, values := {}, parent = root):
	var node = ClassDB.instantiate(type)
	node.name = title
	for key in values:
		node.set(key, values[key])
	var manager = EditorInterface.get_editor_undo_redo()
	manager.create_action("Create Node", UndoRedo.MERGE_DISABLE, root)
	manager.add_do_method(parent, "add_child", node)
	manager.add_do_property(node, "owner", root)
	manager.add_do_reference(node)
	manager.add_undo_method(parent, "remove_child", node)
	manager.commit_action()
	return node


func box(title, size, at, parent = root):
	var grey = StandardMaterial3D.new()
	grey.albedo_color = Color(0.3, 0.32, 0.35)
	return add(
		"CSGBox3D",
		title,
		{size = size, position = at, use_collision = true, material = grey},
		parent
	)


func select(node):
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	EditorInterface.edit_node(node)
	await wait(0.3)


## Presses a button of "VoxNavToolbar" or "VoxNavPanel".
func press(group, title):
	await until(func(): return _button(group, title) != null, "%s can be pressed" % title)
	_button(group, title).pressed.emit()


func bake(mapper):
	await select(mapper)
	await press("VoxNavToolbar", "Bake")
	check(await mapper.bake_finished == OK, "the bake succeeds")


## The text at the top of the inspector.
func figures():
	return _find("VoxNavPanel").get_child(0).text if _find("VoxNavPanel") else ""


func says(text):
	await until(func(): return text in figures(), 'the inspector says "%s"' % text)


## The labels of the inspector's rows, from the top.
func rows():
	return _rows().map(func(row): return row.label)


## Gives a value to the inspector's row with this label.
func edit(label, value):
	await until(func(): return label in rows(), "the inspector has " + label)
	var row = _rows()[rows().find(label)]
	row.emit_changed(row.get_edited_property(), value)
	await wait(0.1)


## Waits until the 3D view is "red", "green" or "blue" within `reach` along z of a point.
func paints(point, color, reach := 0.0):
	var view = EditorInterface.get_editor_viewport_3d()
	var channel = ["red", "green", "blue"].find(color)
	var is_painted = func():
		var image = view.get_texture().get_image()
		for step in range(-8, 9):
			var pixel = view.get_camera_3d().unproject_position(
				point + Vector3.BACK * reach * step / 8
			)
			var seen = image.get_pixelv(pixel)
			if seen[channel] > maxf(seen[(channel + 1) % 3], seen[(channel + 2) % 3]) + 0.12:
				return true
		return false
	await until(is_painted, "the view is %s at %s" % [color, point])


## What the scene dock warns of for a node.
func warning(node):
	for tree in get_tree().root.find_children("*", "Tree", true, false):
		var item = tree.get_root() if tree.get_parent().is_class("SceneTreeEditor") else null
		while item and tree.is_visible_in_tree():
			if item.get_text(0) == node.name:
				var tips = range(item.get_button_count(0)).map(
					func(at): return item.get_button_tooltip_text(0, at)
				)
				return " ".join(tips).replace("\n", " ")
			item = item.get_next_in_tree()
	return ""


func warns(node, text):
	await until(func(): return text in warning(node), '%s warns of "%s"' % [node.name, text])


func look(from, at):
	# The editor moves its camera for a while after a scene has opened.
	await wait(1.5)
	EditorInterface.get_editor_viewport_3d().get_camera_3d().look_at_from_position(from, at)


## Drags with the mouse, between two points of the 3D view.
func drag(from, to):
	_mouse(InputEventMouseMotion, from, {})
	_mouse(InputEventMouseButton, from, {button_index = MOUSE_BUTTON_LEFT, pressed = true})
	for point in [from.lerp(to, 0.5), to]:
		_mouse(InputEventMouseMotion, point, {button_mask = MOUSE_BUTTON_MASK_LEFT})
		await wait(0.2)
	_mouse(InputEventMouseButton, to, {button_index = MOUSE_BUTTON_LEFT})
	await wait(0.2)


func picture(title):
	var folder = OS.get_environment("VOXNAV_PICTURES")
	if folder:
		await wait(1.2)
		get_tree().root.get_texture().get_image().save_png(folder.path_join(title + ".png"))


func _mouse(type, point, values):
	var view = EditorInterface.get_editor_viewport_3d()
	var event = type.new()
	event.position = view.get_camera_3d().unproject_position(point)
	event.position += view.get_parent().global_position
	for key in values:
		event.set(key, values[key])
	get_tree().root.push_input(event)


func _rows():
	return EditorInterface.get_inspector().find_children("*", "EditorProperty", true, false)


func _find(title):
	return get_tree().root.find_child(title, true, false)


func _button(group, title):
	for button in _find(group).find_children("*", "Button", true, false) if _find(group) else []:
		if button.text == title and button.is_visible_in_tree() and not button.disabled:
			return button
	return null
