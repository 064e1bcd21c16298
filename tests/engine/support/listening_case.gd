extends "res://test_case.gd"
## The base of the cases that sweep ClassDB, and judge what each call prints.

const Classes := preload("res://support/classes.gd")
const Stage := preload("res://support/stage.gd")

var _listener


func _ready():
	if ClassDB.class_exists("Logger"):
		_listener = load("res://support/listener.gd").new()
		OS.call("add_logger", _listener)


func _exit_tree():
	if _listener:
		OS.call("remove_logger", _listener)


func can_listen():
	if not _listener:
		skip("this Godot has no Logger")
	return _listener != null


## Calls `attempt` with a new stage, its object of a class, and each of that class's `members`.
func for_each_member(members, attempt):
	for title in Classes.names() if can_listen() else []:
		for member in members.call(title):
			var stage = Stage.new()
			add_child(stage)
			await stage.build()
			await attempt.call(stage, stage.cast[title], member)
			stage.queue_free()
			await frames(1)
			messages()


## What has been printed since the last call. A panic fails the test although it is declared here.
func messages():
	var heard = _listener.heard
	_listener.heard = []
	for message in heard:
		(expect_warning if message[1] else expect_error).call(message[0].get_slice("\n", 0))
	return heard.map(func(message): return message[0])
