export const keys = {
  settings: 'shop:settings',
  visits: 'shop:visits',
  productViews: 'product:views',
  customer: (customerId: string) => `customer:${customerId}`,
  cart: (customerId: string) => `cart:${customerId}`,
};
