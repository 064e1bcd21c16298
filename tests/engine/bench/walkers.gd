extends SceneTree
## Compares a walker's bakes and paths with Godot's navigation mesh, on each level of a folder.

const Timing := preload("timing.gd")
const World := preload("res://support/world.gd")
const Levels := preload("res://support/levels.gd")
const NavMesh := preload("res://support/nav_mesh.gd")
const PAIRS := 1000
## The radius is two cells of the mesh, which are as wide as the voxels.
const RADIUS := 0.5
const VOXEL_SIZE := 0.25


func _initialize():
	var folder = OS.get_cmdline_user_args()[0]
	print(
		"| Level | Bake | Mesh bake | `find_path()` | `map_get_path()` | Speed-up | Found | Length |"
	)
	print("|---|--:|--:|--:|--:|--:|--:|--:|")
	await process_frame
	for file in DirAccess.get_files_at(folder):
		if file.ends_with(".obj"):
			await _run(folder.path_join(file))
	quit()


func _run(path):
	var level = Node3D.new()
	root.add_child(level)
	var faces = Levels.read(path)
	var mapper = await Levels.baked(level, faces, VOXEL_SIZE)
	var mesh = NavMesh.new(faces, RADIUS, VOXEL_SIZE)
	await mesh.become_ready(self)
	var pairs = mesh.pairs(PAIRS)
	var settings = World.walker({agent_radius = RADIUS})
	var figures = mesh.compare(mapper, settings, pairs)
	var own = Timing.mean_usec(pairs, func(from, to): mapper.find_path(from, to, settings))
	var its = Timing.mean_usec(
		pairs, func(from, to): NavigationServer3D.map_get_path(mesh.map, from, to, true)
	)
	var row = [
		path.get_file().get_basename(),
		mapper.data.get_stats().bake_usec / 1000.0,
		mesh.bake_usec / 1000.0,
		own,
		its,
		its / own,
		100.0 * figures.compared / (figures.compared + figures.only_mesh.size()),
		figures.ratio,
	]
	print("| %s | %.0f ms | %.0f ms | %.0f µs | %.0f µs | %.1f× | %.1f%% | %.3f |" % row)
	level.free()
