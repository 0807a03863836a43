import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { chosenLanguage, theme } from "../preferences";
import { language, languageName, pageLanguages, words } from "../words";
import { Icon } from "./icon";
import { Menu, MenuItem } from "./menu";

interface Props {
  title?: string;
  back?: { href: string; label: string };
  /** The page's own languages, unless a lab has others. */
  languages?: { all: string[]; current: string; choose: (tag: string) => void };
  menu?: ComponentChildren;
  children?: ComponentChildren;
}

export function Header({ title = "labrun", back, languages, menu, children }: Props) {
  const { all, current, choose } = languages ?? {
    all: pageLanguages,
    current: language.value,
    choose: (tag: string) => (chosenLanguage.value = tag),
  };
  useEffect(() => {
    document.title = title;
  }, [title]);
  return (
    <header class="top">
      {back ? (
        <a class="button plain square" href={back.href} aria-label={back.label} title={back.label}>
          <Icon name="back" />
        </a>
      ) : (
        <span class="logo">
          <Icon name="prompt" />
        </span>
      )}
      <h1>{title}</h1>
      {children}
      {all.length > 1 && (
        <select
          class="plain"
          aria-label={words().language}
          value={current}
          onChange={(event) => choose(event.currentTarget.value)}
        >
          {all.map((tag) => (
            <option key={tag} value={tag} lang={tag}>
              {languageName(tag)}
            </option>
          ))}
        </select>
      )}
      <Menu label={words().menu} face={<Icon name="menu" />}>
        <div class="choices" role="group" aria-label={words().theme}>
          {Object.entries(words().themes).map(([name, label]) => (
            <MenuItem
              key={name}
              role="menuitemradio"
              checked={theme.value === name}
              onClick={() => (theme.value = name)}
            >
              {label}
            </MenuItem>
          ))}
        </div>
        {menu}
      </Menu>
    </header>
  );
}
