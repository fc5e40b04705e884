// SPDX-License-Identifier: GPL-2.0-only
// Zoom and search for the flame graph. Names are only ever read and written as text.
"use strict";

const LABEL_PIXELS = 18;
const EPSILON = 1e-4;

const picture = document.documentElement;
const area = document.getElementById("boxes");
const details = document.getElementById("details");
const search = document.getElementById("search");
const reset = document.getElementById("reset");

// Callers come before their callees, from left to right.
const boxes = Array.from(area.children, element => ({
	element,
	name: element.querySelector("text").textContent,
	left: parseFloat(element.getAttribute("x")),
	width: parseFloat(element.getAttribute("width")),
	y: parseFloat(element.getAttribute("y")),
}));
let zoomed = boxes[0];
let found = "";

function within(inner, outer) {
	return inner.left > outer.left - EPSILON &&
	       inner.left + inner.width < outer.left + outer.width + EPSILON;
}

function zoom(target) {
	const pixels = area.width.baseVal.value / 100;

	zoomed = target;
	for (const box of boxes) {
		const below = box.y > target.y;
		const width = below ? 100 : 100 * box.width / target.width;
		const left = below ? 0 : 100 * (box.left - target.left) / target.width;
		const classes = box.element.classList;

		classes.toggle("hidden", !(below ? within(target, box) : within(box, target)));
		classes.toggle("below", below);
		classes.toggle("narrow", width * pixels < LABEL_PIXELS);
		box.element.setAttribute("x", `${left}%`);
		box.element.setAttribute("width", `${width}%`);
	}
	reset.style.display = target === boxes[0] ? "none" : "inline";
}

function highlight(text) {
	let share = 0;
	let covered = 0;

	for (const box of boxes) {
		const match = text !== "" && box.name.toLowerCase().includes(text.toLowerCase());

		box.element.classList.toggle("match", match);
		if (match && box.left > covered - EPSILON) {
			share += box.width;
			covered = box.left + box.width;
		}
	}
	found = text === "" ? "" : `"${text}" is in ${share.toFixed(2)}% of the stacks`;
	details.textContent = found;
}

function ask() {
	highlight(prompt("Highlight the functions whose names contain:") ?? "");
}

for (const box of boxes) {
	box.element.onclick = () => zoom(box);
	box.element.onmouseenter = () => {
		details.textContent = box.element.querySelector("title").textContent;
	};
}
area.onmouseleave = () => { details.textContent = found; };
search.onclick = ask;
reset.onclick = () => zoom(boxes[0]);
window.onresize = () => zoom(zoomed);
window.onkeydown = event => {
	if (event.key === "Escape") {
		highlight("");
		zoom(boxes[0]);
	} else if (event.key === "/") {
		event.preventDefault();
		ask();
	}
};

// As a picture it has a fixed size. As a page it fills the window.
picture.removeAttribute("viewBox");
picture.setAttribute("width", "100%");
search.style.display = "inline";
zoom(zoomed);
window.onload = () => window.scrollTo(0, picture.height.baseVal.value);
