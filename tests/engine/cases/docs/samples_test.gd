extends "res://test_case.gd"
## Runs every GDScript sample in the README and the manual.
##
## The scene for the second sample of docs/NAME.md is the method `sample_2` of pages/NAME.gd, which
## extends page.gd. It builds what that needs, calls `run()` or `attach()`, and checks the effect.

const NO_PHYSICS_THREAD := "the samples query physics from any frame"
const PAGES := "res://cases/docs/pages"


func test_every_sample_does_what_its_page_says():
	var repository = ProjectSettings.globalize_path("res://").path_join("../..")
	var pages = ["README.md"]
	for file in DirAccess.get_files_at(repository.path_join("docs")):
		if file.ends_with(".md"):
			pages.append("docs/" + file)
	for page in pages:
		var samples = _samples(FileAccess.get_file_as_string(repository.path_join(page)))
		var mismatch = _mismatch(page, samples.size())
		if check(mismatch.is_empty(), mismatch):
			for index in samples.size():
				await _play(page, index + 1, samples[index])
	var expected = pages.map(_scenes_path)
	for file in DirAccess.get_files_at(PAGES):
		if file.ends_with(".gd"):
			check(PAGES.path_join(file) in expected, "the manual has no page for " + file)


func test_samples_are_found_also_in_lists_and_other_languages_are_not():
	var text = "```gdscript\na()\n```\n```sh\nb\n```\n"
	text += "1. Type:\n\n   ```gdscript\n   if c:\n   \td()\n   ```"
	check_eq(_samples(text), ["a()\n", "if c:\n\td()\n"])


func test_a_sample_with_no_scene_and_a_scene_with_no_sample_are_reported_by_page():
	check("docs/unwritten.md" in _mismatch("docs/unwritten.md", 1))
	check("README.md" in _mismatch("README.md", 99))
	check("README.md" in _mismatch("README.md", 0))
	check_eq(_mismatch("docs/unwritten.md", 0), "")


func _samples(text: String) -> Array:
	var samples = []
	for found in RegEx.create_from_string(r"(?ms)^( *)```gdscript\b.*?\n(.*?)^ *```").search_all(
		text
	):
		var lines = Array(found.get_string(2).split("\n"))
		samples.append(
			"\n".join(lines.map(func(line): return line.trim_prefix(found.get_string(1))))
		)
	return samples


func _scenes_path(page: String) -> String:
	return PAGES.path_join(page.get_file().get_basename().to_lower().replace("-", "_") + ".gd")


## What is wrong if the page's scenes aren't one for each sample, else "".
func _mismatch(page: String, sample_count: int) -> String:
	var path = _scenes_path(page)
	var methods = load(path).get_script_method_list() if FileAccess.file_exists(path) else []
	var names = methods.map(func(method): return method.name)
	var scene_count = 0
	while "sample_%d" % (scene_count + 1) in names:
		scene_count += 1
	if scene_count == sample_count:
		return ""
	var values = [page, sample_count, path.replace("res://", "tests/engine/"), scene_count]
	return "%s has %d samples, but %s has %d scenes; give each sample a method sample_N" % values


func _play(page: String, number: int, code: String):
	var scene = load(_scenes_path(page)).new()
	scene.title = "%s, sample %d" % [page, number]
	scene.code = code
	add_child(scene)
	await scene.call("sample_%d" % number)
	check(scene.has_run, scene.title + " was not run")
	check(scene.checks_made > 0, scene.title + " has no check")
	scene.queue_free()
	await physics_frames(2)
