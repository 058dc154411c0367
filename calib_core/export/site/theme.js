// The switch between light and dark, which a site and its app share.
const THEME = "calib-theme";

function startTheme() {
  const root = document.documentElement;
  // Where storage is switched off, a choice lasts for this page.
  try {
    root.style.colorScheme = localStorage.getItem(THEME) ?? "";
  } catch {}
  document.getElementById("theme")?.addEventListener("click", () => {
    const isDark = root.style.colorScheme ? root.style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.style.colorScheme = isDark ? "light" : "dark";
    try {
      localStorage.setItem(THEME, root.style.colorScheme);
    } catch {}
  });
}
