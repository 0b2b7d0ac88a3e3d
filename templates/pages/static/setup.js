// Keeps the list of webhooks on the last page of the set-up current. load is console.js's.
"use strict";

async function followArrivals() {
  try {
    const fresh = (await load("/setup/arrivals")).getElementById("arrivals");
    const shown = document.getElementById("arrivals");
    if (fresh.innerHTML !== shown.innerHTML) shown.replaceWith(fresh);
  } catch (error) {
    if (error.message === "404") return;
  }
  setTimeout(followArrivals, 1000);
}

followArrivals();
