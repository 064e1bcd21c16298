extends "res://test_case.gd"
## Holds the registered classes to `api.txt`. With $VOXNAV_ADD_API set, it adds what is new there.

const Classes := preload("res://support/classes.gd")
const LIST := "res://cases/robust/api.txt"


func test_nothing_is_removed_or_changed_and_all_is_listed():
	var listed = Array(FileAccess.get_file_as_string(LIST).replace("\r", "").split("\n", false))
	var registered = []
	for title in Classes.names():
		registered.append_array(_facts(title).map(func(fact): return title + fact))
	var added = registered.filter(func(line): return not line in listed)
	if OS.has_environment("VOXNAV_ADD_API"):
		listed.append_array(added)
		listed.sort()
		FileAccess.open(LIST, FileAccess.WRITE).store_line("\n".join(listed))
	else:
		check_eq(added, [], "run this test with VOXNAV_ADD_API=1 to list these")
	check_eq(listed.filter(func(line): return not line in registered), [], "users rely on these")


func _facts(title):
	var facts = [" extends " + ClassDB.get_parent_class(title)]
	for constant in ClassDB.class_get_integer_constant_list(title, true):
		facts.append(".%s = %d" % [constant, ClassDB.class_get_integer_constant(title, constant)])
	for property in Classes.properties(title):
		var value = ClassDB.class_get_property_default_value(title, property.name)
		var can_be_set = ClassDB.class_get_property_setter(title, property.name)
		facts.append("." + _typed(property) + (" = " + _shown(value) if can_be_set else ""))
	for method in Classes.methods(title):
		facts.append_array(_call_facts(method))
	for each in ClassDB.class_get_signal_list(title, true):
		facts.append(".%s signals (%s)" % [each.name, ", ".join(each.args.map(_typed))])
	return facts


## Each optional argument is a fact of its own, as more of those may follow.
func _call_facts(method):
	var needed = method.args.size() - method.default_args.size()
	var arguments = ", ".join(method.args.slice(0, needed).map(_typed))
	var facts = [".%s(%s) -> %s" % [method.name, arguments, _type(method["return"])]]
	for index in range(needed, method.args.size()):
		var value = _shown(method.default_args[index - needed])
		facts.append(".%s() #%d %s = %s" % [method.name, index, _typed(method.args[index]), value])
	return facts


func _typed(info):
	return "%s: %s" % [info.name, _type(info)]


func _type(info):
	return info["class_name"] if info.type == TYPE_OBJECT else type_string(info.type)


func _shown(value):
	if value is float:
		return String.num(value, 5)
	return value.get_class() if value is Object else var_to_str(value).replace("\n", "")
