extends VBoxContainer
## A row for each property of a resource, with a control that changes it.

signal changed

const WIDTH := 132.0
## How many of a mask's layers get a button.
const LAYERS := 4
const MASK_HINTS: Array[int] = [PROPERTY_HINT_LAYERS_3D_PHYSICS, PROPERTY_HINT_LAYERS_3D_NAVIGATION]

## By the name of their property.
var controls: Dictionary[String, Control] = {}


## Adds the properties that the inspector shows, in its groups, or `only` those that are named.
func add_resource(resource: Resource, only: Array[String] = []) -> void:
	for property in ClassDB.class_get_property_list(resource.get_class(), true):
		if only and property["name"] not in only:
			continue
		# The playground has no areas to name.
		if property["type"] in [TYPE_DICTIONARY, TYPE_ARRAY]:
			continue
		if property["usage"] & PROPERTY_USAGE_GROUP:
			add_heading(property["name"])
		elif property["usage"] & PROPERTY_USAGE_EDITOR:
			_add_row(resource, property)


func add_heading(text: String) -> void:
	var label := Label.new()
	label.text = text
	label.theme_type_variation = &"GroupLabel"
	add_child(label)


func _add_row(resource: Resource, property: Dictionary) -> void:
	var key: String = property["name"]
	var store := func(value: Variant) -> void:
		resource.set(key, type_convert(value, property["type"]))
		changed.emit()
	var label := Label.new()
	label.text = key
	label.size_flags_horizontal = SIZE_EXPAND_FILL
	controls[key] = _control(property, resource.get(key), store)
	controls[key].custom_minimum_size.x = WIDTH
	var row := HBoxContainer.new()
	row.add_child(label)
	row.add_child(controls[key])
	add_child(row)


func _control(property: Dictionary, value: Variant, store: Callable) -> Control:
	var hints: PackedStringArray = property["hint_string"].split(",", false)
	if property["hint"] == PROPERTY_HINT_ENUM:
		return _choice(hints, value, store)
	if property["hint"] in MASK_HINTS:
		return _mask(value, store)
	match property["type"]:
		TYPE_BOOL:
			return _switch(value, store)
		TYPE_STRING:
			return _text(value, store)
		TYPE_VECTOR3:
			return _extents(value, store)
	return _number(hints, value, store)


func _switch(value: bool, store: Callable) -> Control:
	var button := CheckButton.new()
	button.button_pressed = value
	button.toggled.connect(store)
	return button


func _text(value: String, store: Callable) -> Control:
	var edit := LineEdit.new()
	edit.text = value
	edit.text_changed.connect(store)
	return edit


## Each item is "Name", or "Name:value".
func _choice(items: PackedStringArray, value: int, store: Callable) -> Control:
	var button := OptionButton.new()
	for item in items:
		button.add_item(item.get_slice(":", 0), int(item.get_slice(":", 1)) if ":" in item else -1)
	button.select(button.get_item_index(value))
	button.item_selected.connect(func(index: int) -> void: store.call(button.get_item_id(index)))
	return button


## The limits begin with the least value, the greatest and the step, if there are any.
func _number(limits: PackedStringArray, value: float, store: Callable) -> SpinBox:
	var box := SpinBox.new()
	if limits:
		box.min_value = float(limits[0])
		box.max_value = float(limits[1])
		box.step = float(limits[2])
		box.custom_arrow_step = maxf(box.step, 0.1)
	box.value = value
	box.value_changed.connect(store)
	return box


func _extents(value: Vector3, store: Callable) -> Control:
	var row := HBoxContainer.new()
	row.add_theme_constant_override(&"separation", 0)
	var gather := func(_part: float) -> void:
		var extents := Vector3.ZERO
		for box: SpinBox in row.get_children():
			extents[box.get_index()] = box.value
		store.call(extents)
	for axis in 3:
		var box := _number(["0", "5", "0.1"], value[axis], gather)
		box.get_line_edit().add_theme_constant_override(&"minimum_character_width", 2)
		row.add_child(box)
	return row


func _mask(value: int, store: Callable) -> Control:
	var row := HBoxContainer.new()
	var gather := func(_is_on: bool) -> void:
		var mask := 0
		for button: Button in row.get_children():
			mask |= int(button.button_pressed) << button.get_index()
		store.call(mask)
	for layer in LAYERS:
		var button := Button.new()
		button.text = str(layer + 1)
		button.toggle_mode = true
		button.button_pressed = value & (1 << layer) != 0
		button.size_flags_horizontal = SIZE_EXPAND_FILL
		button.toggled.connect(gather)
		row.add_child(button)
	return row
