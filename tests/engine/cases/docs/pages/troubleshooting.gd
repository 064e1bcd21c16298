extends "res://cases/docs/page.gd"


func sample_1():
	World.room(self, 3, TO)
	await yard()
	var navigator = World.agent(self, FROM)
	navigator.settings.accept_incomplete_path = false
	await run({navigator = navigator})
	check_eq(navigator.path_failed.get_connections().size(), 1)
	navigator.target_position = TO
	var result = await navigator.path_failed
	check_eq(result.code, NavPathResult.UNREACHABLE)
	check(not result.description.is_empty())
