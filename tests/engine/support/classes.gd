extends RefCounted
## What the addon registers.


static func names() -> Array:
	var is_ours = func(title): return ClassDB.class_get_api_type(title) == ClassDB.API_EXTENSION
	var ours = Array(ClassDB.get_class_list()).filter(is_ours)
	ours = ours.filter(func(title): return title.begins_with("Nav"))
	ours.sort()
	return ours


static func properties(title) -> Array:
	return ClassDB.class_get_property_list(title, true).filter(func(it): return it.type != TYPE_NIL)


## Without the properties' accessors.
static func methods(title) -> Array:
	var accessors = []
	for property in properties(title):
		accessors.append(ClassDB.class_get_property_getter(title, property.name))
		accessors.append(ClassDB.class_get_property_setter(title, property.name))
	return ClassDB.class_get_method_list(title, true).filter(
		func(it): return not StringName(it.name) in accessors
	)


static func settable(title) -> Array:
	return properties(title).filter(
		func(it): return ClassDB.class_get_property_setter(title, it.name)
	)
