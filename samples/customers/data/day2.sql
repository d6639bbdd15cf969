update raw.customers set city = 'Lima' where customer_no = 11;
insert into raw.customers values (12, 'Cy', null);
