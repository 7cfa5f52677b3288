// The program that `orders.cpuprofile` was recorded from: node --cpu-prof orders.js

function makeOrders(count) {
  return Array.from({ length: count }, function makeOrder(_, id) {
    return { id, item: `item-${id % 97}`, cents: (id * 37) % 5000 };
  });
}

function parseOrders(text) {
  return JSON.parse(text).filter(function isValid(order) {
    return /^item-\d+$/.test(order.item);
  });
}

function discount(cents, tiers) {
  return tiers === 0 ? cents : (discount(cents, tiers - 1) + discount(cents - 1, tiers - 1)) / 2;
}

function price(orders) {
  return orders.reduce(function addOrder(sum, order) {
    return sum + discount(order.cents, 5);
  }, 0);
}

function rank(orders) {
  return orders.sort(function byCents(a, b) {
    return b.cents - a.cents;
  });
}

function renderInvoice(orders, total) {
  const lines = orders.map(function renderLine(order) {
    return `${order.item.padEnd(12)}${order.cents.toFixed(2)}`;
  });
  return lines.join("\n") + total;
}

function checkout() {
  const orders = parseOrders(JSON.stringify(makeOrders(20000)));
  return renderInvoice(rank(orders), price(orders));
}

for (let round = 0; round < 12; round++) checkout();
