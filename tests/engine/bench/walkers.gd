extends SceneTree
## Compares a walker's bakes and paths with Godot's navigation mesh, on each level of a folder.

const Timing := preload("timing.gd")
const World := preload("res://support/world.gd")
const Levels := preload("res://support/levels.gd")
const NavMesh := preload("res://support/nav_mesh.gd")
const PAIRS := 1000
## Each is a radius, and the side of both a voxel and the mesh's cell.
const SIZES := [[0.4, 0.2], [0.5, 0.25]]


func _initialize():
	var folder = OS.get_cmdline_user_args()[0]
	print(
		"| Level | Radius | Bake | First use | Mesh bake | Query | Mesh query | Agreement | Length |"
	)
	print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	await process_frame
	for file in DirAccess.get_files_at(folder):
		if file.ends_with(".obj"):
			for size in SIZES:
				await _run(folder.path_join(file), size[0], size[1])
	quit()


func _run(path, radius, voxel_size):
	var level = Node3D.new()
	root.add_child(level)
	var faces = Levels.read(path)
	var mapper = await Levels.baked(level, faces, voxel_size)
	var mesh = NavMesh.new(faces, radius, voxel_size)
	await mesh.become_ready(self)
	var pairs = mesh.pairs(PAIRS)
	var settings = World.walker({agent_radius = radius})
	var first_use = mapper.find_path(pairs[0][0], pairs[0][1], settings).elapsed_usec
	var figures = mesh.compare(mapper, settings, pairs)
	var row = [
		path.get_file().get_basename(),
		radius,
		mapper.data.get_stats().bake_usec / 1000.0,
		first_use / 1000.0,
		mesh.bake_usec / 1000.0,
		Timing.mean_usec(pairs, func(from, to): mapper.find_path(from, to, settings)),
		Timing.mean_usec(
			pairs, func(from, to): NavigationServer3D.map_get_path(mesh.map, from, to, true)
		),
		100.0 * figures.agreed / PAIRS,
		figures.ratio,
	]
	print("| %s | %s | %.0f ms | %.0f ms | %.0f ms | %.0f µs | %.0f µs | %.1f%% | %.3f |" % row)
	level.free()
