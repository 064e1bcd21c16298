extends SceneTree
## Says when the editor has its help. The language server copies it only once, for its first client.


func _initialize() -> void:
	await process_frame
	while EditorInterface.get_resource_filesystem().is_scanning():
		await process_frame
	# Opening a page waits for the help's thread, which leaves the extensions to a deferred call.
	EditorInterface.get_script_editor().goto_help("class_name:Object")
	for _frame in 5:
		await process_frame
	print("The help is ready.")
