# numgrade: grades its own notebooks, and leaves all others to nbgrader. See also numgrade.json.
c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "class"
c.GenerateAssignment.exporter_class = "numgrade.nbgrader.release.ReleaseExporter"
c.Autograde.exporter_class = "numgrade.nbgrader.autograde.AutogradeExporter"
if "plugin_class" in c.ExportApp:
    c.NumgradeExport.plugin_class = c.ExportApp.plugin_class
c.ExportApp.plugin_class = "numgrade.nbgrader.export.NumgradeExport"
